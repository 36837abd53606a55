"""Our prior and the views that follow from it."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sd_assets.conditioning.maps import PhotoMap
from sd_assets.conditioning.tiling import snapped, tower_views
from sd_assets.conditioning.tower_prior import tower_prior
from sd_resources.structures import Photo, box_intersections

PHOTO = Photo("a.jpg", "a.jpg", "digest", (6000, 4000))
MAST = (2900, 400, 3200, 3600)


def painted(*rectangles, value=1.0):
    """A map with a cell per 50 photo pixels."""
    values = np.zeros((80, 120), np.float16)
    for x0, y0, x1, y1 in np.array(rectangles, int).reshape(-1, 4) // 50:
        values[y0:y1, x0:x1] = value
    return PhotoMap(values)


def views_of(*rectangles, max_views=4):
    return tower_views(PHOTO, tower_prior(PHOTO, painted(*rectangles), 0.5), max_views).views


def holds(view, xyxy):
    return (np.less_equal(view[:2], xyxy[:2]) & np.greater_equal(view[2:], xyxy[2:])).all()


def test_a_photo_with_nothing_sure_has_no_prior_and_no_views():
    prior = tower_prior(PHOTO, painted(MAST, value=0.6), 0.5, painted((0, 0, 6000, 4000), value=255), 140)
    assert prior.share == 0
    assert tower_views(PHOTO, prior, 4).views == ()


def test_depth_mends_the_outline_but_near_ground_does_not_swell_the_box():
    near = painted((0, 3000, 6000, 4000), (3200, 1000, 3250, 1200), value=255)
    prior = tower_prior(PHOTO, painted(MAST), 0.5, near, 140)
    assert prior.share > tower_prior(PHOTO, painted(MAST), 0.5).share
    assert np.abs(prior.xyxy - MAST).max() < 120


def test_a_second_mast_gets_a_view_even_when_there_is_only_one_to_give():
    second = (500, 2500, 650, 3300)
    for max_views in (1, 2, 4):
        views = views_of(MAST, second, max_views=max_views)
        assert len(views) <= max_views
        assert all(any(holds(view, mast) for view in views) for mast in (MAST, second))


def test_a_tall_mast_is_tiled_from_head_to_foot_and_the_background_is_not():
    whole, *tiles = views_of(MAST)
    assert holds(whole, MAST)
    assert max(tiles[0].size_wh) < max(whole.size_wh) / 3
    assert box_intersections(np.array(tiles), np.array([MAST])).all()
    assert all(any(tile.y0 <= y < tile.y1 for tile in tiles) for y in range(MAST[1], MAST[3], 10))


def test_a_head_that_fills_the_frame_needs_one_view():
    assert len(views_of((1500, 500, 4500, 4000))) == 1


def test_most_small_changes_of_a_box_keep_its_view():
    corners = np.random.default_rng(0).uniform(0, 2000, (200, 2))
    boxes = np.hstack([corners, corners + np.array([400, 1500])])
    assert np.mean([snapped(box, PHOTO.size_wh) == snapped(box + 8, PHOTO.size_wh) for box in boxes]) > 0.8


@settings(derandomize=True, deadline=None)
@given(st.integers(1, 9100), st.integers(1, 9100), st.lists(st.floats(0, 1), min_size=4, max_size=4))
def test_a_snapped_view_holds_its_box_and_lies_in_the_photo(width, height, shares):
    box = (np.sort(np.reshape(shares, (2, 2)), axis=0) * (width, height)).ravel()
    view = snapped(box, (width, height))
    assert holds(view, box)
    assert holds((0, 0, width, height), view)
    assert min(view.size_wh) > 0
