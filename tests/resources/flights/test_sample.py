import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO

from sd_resources.flights.sample import render, render_photo, write_flight
from sd_resources.flights.sample.camera import Pinhole
from sd_resources.flights.sample.raster import rasterise

SIZE = (320, 240)
SHOTS = ("close", "head", "tower", "distant")


def wall(distance, half_side):
    return [(distance, y * half_side, z * half_side) for y, z in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]


def test_the_nearest_quad_covers_exactly_its_pixels():
    camera = Pinhole.looking_at(np.array([1.0, 0, 0]), np.zeros(3), 1.0, (100, 100))
    (hits,) = rasterise(camera, np.array([wall(10, 1), wall(20, 4), wall(-5, 1)], float))
    near = hits.faces == 0
    assert np.bincount(hits.faces).tolist() == [20 * 20, 40 * 40 - 20 * 20]
    assert set(hits.rows[near]) == set(hits.columns[near]) == set(range(40, 60))
    assert hits.depths == pytest.approx(np.where(near, 10, 20))


@settings(derandomize=True, deadline=None, max_examples=8)
@given(
    seed=st.integers(0, 10**6),
    size_wh=st.tuples(st.integers(16, 320), st.integers(16, 320)),
    shot=st.sampled_from(SHOTS),
    azimuth=st.floats(0, 360),
)
def test_masks_lie_on_the_tower_and_never_overlap(seed, size_wh, shot, azimuth):
    photo = render_photo(seed, size_wh, shot, azimuth)
    assert (photo.rgb.shape, photo.rgb.dtype) == ((*size_wh[::-1], 3), np.uint8)
    assert set(photo.instances.classes) <= {"panel", "radio", "dish"}
    layers = sum(mask.to_dense(size_wh).astype(int) for mask in photo.instances.masks)
    assert np.all(layers <= photo.tower.to_dense(size_wh))


def test_the_tower_mask_marks_the_pixels_that_hide_the_backdrop(monkeypatch):
    def render_on(shade):
        backdrop = np.full((*SIZE[::-1], 3), shade, np.uint8)
        monkeypatch.setattr(render, "draw_backdrop", lambda *_: backdrop)
        return render_photo(0, SIZE, "close")

    on_black, on_white = render_on(0), render_on(255)
    opaque = (on_white.rgb.astype(int) - on_black.rgb).mean(axis=2) < 128
    tower = on_black.tower.to_dense(SIZE)
    assert (opaque & tower).sum() / (opaque | tower).sum() > 0.9


def test_components_shrink_from_shot_to_shot():
    tallest = [max(mask.box.size_wh[1] for mask in render_photo(0, (960, 720), shot).instances.masks) for shot in SHOTS]
    assert tallest == sorted(tallest, reverse=True)
    assert tallest[0] > 720 / 3 > 720 / 20 > tallest[-1]


def test_a_larger_photo_without_supersampling_shows_the_same_tower():
    small, large = render_photo(0, (640, 480)), render_photo(0, (3200, 2400))
    assert np.array(large.tower.box) / 5 == pytest.approx(small.tower.box, abs=3)
    areas = [sum(mask.area for mask in photo.instances.masks) for photo in (small, large)]
    assert areas[1] / 25 == pytest.approx(areas[0], rel=0.05)


def test_a_flight_repeats_byte_for_byte_and_differs_by_seed_and_angle(tmp_path):
    def files(name, seed):
        write_flight(tmp_path / name, 2, SIZE, seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).iterdir()}

    first = files("first", 0)
    assert sorted(first) == ["labels.json", "photo_001.jpg", "photo_002.jpg"]
    assert first == files("again", 0)
    assert len({*first.values(), *files("other", 1).values()}) == 6


@pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")
def test_pycocotools_reads_back_the_rendered_masks(tmp_path):
    write_flight(tmp_path, 2, SIZE)
    coco, photo = COCO(tmp_path / "labels.json"), render_photo(0, SIZE, azimuth=180)
    saved = cv2.imread(str(tmp_path / coco.imgs[2]["file_name"]), cv2.IMREAD_COLOR_RGB)
    assert np.abs(saved.astype(int) - photo.rgb).mean() < 6
    assert {"panel", "radio"} <= set(photo.instances.classes)
    for label, mask, name in zip(coco.imgToAnns[2], photo.instances.masks, photo.instances.classes, strict=True):
        assert np.array_equal(coco.annToMask(label), mask.to_dense(SIZE))
        assert tuple(label["bbox"]) == cv2.boundingRect(coco.annToMask(label))
        assert coco.cats[label["category_id"]]["name"] == name
