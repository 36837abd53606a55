"""Equations 5 to 11 on cases that are small enough to work out on paper."""

import numpy as np
import pytest

from sd_assets.conditioning import equations
from sd_assets.conditioning.maps import upsampled_range


def drawn(*rows):
    return np.array([[cell == "#" for cell in row] for row in rows])


def blocks(*boxes):
    mask = np.zeros((40, 60), bool)
    for x0, y0, x1, y1 in boxes:
        mask[y0:y1, x0:x1] = True
    return mask


def test_5_a_pixel_on_the_saliency_threshold_is_foreground():
    assert equations.salient(np.array([[0, 0.49, 0.5, 1]]), 0.5).tolist() == [[False, False, True, True]]


def test_6_depth_runs_from_0_for_the_farthest_to_255_for_the_nearest():
    assert equations.to_depth_scale(np.array([-2.0, 0, 8]), -2, 8).tolist() == [0, 51, 255]


def test_6_a_flat_scene_is_all_far():
    assert equations.to_depth_scale(np.full(2, 3.0), 3, 3).tolist() == [0, 0]


def test_6_the_range_is_that_after_upsampling():
    # Doubled, 0 8 0 becomes 0 2 6 6 2 0: no pixel's centre lies on the peak.
    assert upsampled_range(np.array([[0.0, 8, 0]]), (6, 2)) == (0, 6)


def test_7_a_pixel_on_the_recovery_threshold_is_near():
    assert equations.near(np.array([[0, 139.9, 140, 255]]), 140).tolist() == [[False, False, True, True]]


def test_8_either_cue_is_enough():
    assert np.array_equal(equations.fuse(drawn("..##"), drawn(".#.#")), drawn(".###"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param([], [], id="nothing"),
        pytest.param([(10, 10, 20, 20), (28, 10, 38, 20)], [(10, 10, 38, 20)], id="a gap of 8 closes"),
        pytest.param([(10, 10, 20, 20), (29, 10, 39, 20)], [(10, 10, 20, 20), (29, 10, 39, 20)], id="one of 9 stays"),
        pytest.param([(10, 10, 14, 30)], [], id="a bar 4 wide goes"),
        pytest.param([(10, 10, 15, 15)], [(10, 10, 15, 15)], id="a square of 5 keeps its corners"),
        pytest.param([(10, 10, 11, 20), (16, 10, 17, 20)], [(10, 10, 17, 20)], id="closing comes before opening"),
        pytest.param([(0, 0, 60, 40)], [(0, 0, 60, 40)], id="the frame's edge wears nothing away"),
    ],
)
def test_9_closing_by_9_then_opening_by_5(before, after):
    assert np.array_equal(equations.close_and_open(blocks(*before)), blocks(*after))


def test_10_pixels_that_touch_at_a_corner_are_one_component():
    mask = drawn("###..#...", "......#..", ".......#.", "........#")
    largest = drawn(".....#...", "......#..", ".......#.", "........#")
    assert np.array_equal(equations.largest_component(mask), largest)


def test_10_the_background_is_no_component():
    assert not equations.largest_component(drawn("...", "...")).any()
    assert np.array_equal(equations.largest_component(drawn("...", ".#.")), drawn("...", ".#."))


def test_11_the_background_turns_black_in_every_channel():
    rgb = np.array([[[10, 20, 255], [40, 50, 60]]], np.uint8)
    assert equations.condition(rgb, drawn("#.")).tolist() == [[[10, 20, 255], [0, 0, 0]]]
