import io

import numpy as np
import pytest
from PIL import Image

from sd_assets.delivery.pictures import GAP, PALETTE, TILE_WIDTH, contact_sheet, overlay, to_jpeg
from sd_resources.structures import Instances, Mask
from tests.assets.shapes import SIZE, rectangles


def black(width, height):
    return np.zeros((height, width, 3), np.uint8)


def test_no_instances_leave_the_photo_as_it_is():
    assert not overlay(black(*SIZE), Instances.from_masks(SIZE, [Mask.empty()])).any()


@pytest.mark.parametrize("step", [1, 3])
def test_exactly_the_mask_is_painted_at_any_scale(step):
    ring = np.zeros(SIZE[::-1], bool)
    ring[6:48, 30:90] = True
    ring[18:30, 45:60] = False
    photo = black(*SIZE)[::step, ::step]
    picture = overlay(photo, Instances.from_masks(SIZE, [Mask.from_crop(ring)]))
    assert np.array_equal(picture.any(axis=2), ring[::step, ::step])
    assert np.array_equal(picture[6 // step, 30 // step], PALETTE[0])
    assert 0 < picture[12 // step, 36 // step, 0] < PALETTE[0, 0]
    assert not photo.any()


def test_a_speck_in_the_corner_stays_visible():
    assert overlay(black(9, 6), rectangles([(89, 59, 90, 60)]))[-1, -1].any()


def test_a_sheet_of_nothing_is_blank():
    assert (contact_sheet([], []) == 255).all()


def test_a_sheet_holds_every_tile_and_keeps_captions_in_their_cells():
    tiles = [np.full((*shape, 3), PALETTE[index]) for index, shape in enumerate([(60, 90), (90, 60), (600, 900)])]
    sheet = contact_sheet(tiles, ["Église\n" + "long/" * 50, "b.jpg", "c.jpg"])
    assert all((sheet == colour).all(axis=2).sum() > 50_000 for colour in PALETTE[:3])
    assert (sheet[:, GAP + TILE_WIDTH + 1 : 2 * GAP + TILE_WIDTH - 1] == 255).all()


def test_a_jpeg_keeps_its_colours():
    picture = Image.open(io.BytesIO(to_jpeg(np.full((8, 16, 3), (200, 30, 10), np.uint8))))
    assert picture.size == (16, 8)
    assert picture.getpixel((0, 0)) == pytest.approx((200, 30, 10), abs=3)
