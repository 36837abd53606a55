from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from sd_assets.delivery.formats import images
from sd_resources.errors import PhotoError
from tests.assets.shapes import SIZE, rectangles


def read(path):
    with Image.open(path) as picture:
        return np.asarray(picture)


def test_png_masks_number_the_instances_and_the_best_score_wins(results, export):
    folder = export("png", results)
    ring, parts, corner = (mask.to_dense(SIZE) for mask in results[0][1].masks)
    assert np.array_equal(read(folder / "instances/a.png"), np.select([ring, parts, corner], [1, 2, 3]))
    assert np.array_equal(read(folder / "foreground/a.png"), (ring | parts | corner) * 255)
    assert not read(folder / "instances/b.png").any()


def test_a_crop_is_the_upright_box_with_the_mask_as_alpha(results, export):
    crop = read(export("crops", results) / "radio/a_001.png")
    assert np.array_equal(crop[..., 3], results[0][1].masks[0].crop() * 255)
    assert (crop[0, 0].tolist(), crop[-1, -1].tolist()) == ([10, 20, 0, 255], [78, 176, 0, 255])


def test_each_class_gets_its_own_folder_inside_the_export(make_photo, export):
    names = ["../../x", "/x", "..", "", "C:\\x", "a\0b", "Radio", "radio", "long" * 100]
    folder = export("crops", [(make_photo("a.jpg"), rectangles([(0, 0, 5, 5)] * len(names), classes=names))])
    assert len({path.parent.name.casefold() for path in folder.glob("*/*.png")}) == len(names)


def test_a_large_photo_gets_a_reduced_overlay(results, export, monkeypatch):
    monkeypatch.setattr(images, "OVERLAY_SIDE", 45)
    picture = read(export("overlays", results) / "église 塔.jpg")
    assert picture.shape == (30, 45, 3)
    assert picture[5, 5, 0] > picture[20, 5, 0] + 50


def test_a_photo_that_has_gone_is_named(results, export):
    Path(results[0][0].url).unlink()
    with pytest.raises(PhotoError, match=r"a\.png"):
        export("crops", results)
