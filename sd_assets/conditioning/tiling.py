"""Tower views: one that holds each mast whole, and closer ones along a mast that is tall."""

import math

import cv2
import numpy as np

from sd_assets.conditioning.priors import Prior
from sd_assets.conditioning.tower_prior import REACH, grow
from sd_assets.conditioning.views import Views
from sd_resources.structures import Photo, Size, View

STEPS_PER_OCTAVE = 3
STEPS_PER_SIDE = 8
LEAST_SIDE = 192
WIDTHS_PER_TILE = 1.1
"""A tile's side in tower widths, margins included, which leaves a panel about a quarter as tall as the tile."""
OVERLAP = 0.25
LEAST_ZOOM = 1.7
"""Tiles must magnify this much over the whole mast's view to be worth their time."""


def tower_views(photo: Photo, prior: Prior, max_views: int) -> Views:
    masts = _masts(prior, max_views)
    views = [snapped(_box_of(cells), photo.size_wh) for cells in masts]
    for cells in masts:
        views += _tiles(cells, photo.size_wh, max_views - len(views))
    return Views(tuple(dict.fromkeys(views)))


def snapped(xyxy: np.ndarray, size_wh: Size) -> View:
    """The smallest square on a coarse grid that holds the box, cut to the photo. Small changes leave it the same."""
    longest = max(size_wh)
    start, end = xyxy[:2].clip(0, size_wh), xyxy[2:].clip(0, size_wh)
    needed = max(*(end - start), LEAST_SIDE)
    for level in range(math.floor(STEPS_PER_OCTAVE * math.log2(longest / needed)), 0, -1):
        side = round(longest / 2 ** (level / STEPS_PER_OCTAVE))
        step = side / STEPS_PER_SIDE
        corner = (np.round((start + end - side) / 2 / step) * step).clip(0, np.subtract(size_wh, side).clip(0)).round()
        if (corner <= start).all() and (corner + side >= end).all():
            return View(*map(int, corner), *map(int, np.minimum(corner + side, size_wh)))
    return View.whole(size_wh)


def _masts(prior: Prior, limit: int) -> list[np.ndarray]:
    """The (N, 4) photo rectangles of each mast's cells, largest first. Masts past the limit count as one."""
    mask = grow(prior.mask.to_dense(prior.grid_wh), REACH / 2)
    count, groups = cv2.connectedComponents(mask.view(np.uint8))
    ranks = np.argsort(np.argsort(-np.bincount(groups[mask], minlength=count), kind="stable")).clip(max=limit - 1)
    cell = np.tile(np.divide(prior.size_wh, prior.grid_wh), 2)
    corners = (np.argwhere(mask & (ranks[groups] == rank))[:, ::-1] for rank in range(min(count - 1, limit)))
    return [np.hstack([xy, xy + 1]) * cell for xy in corners]


def _tiles(cells: np.ndarray, size_wh: Size, budget: int) -> list[View]:
    _, top, _, bottom = _box_of(cells)
    row_widths = np.unique(cells[:, 1], return_counts=True)[1] * (cells[0, 2] - cells[0, 0])
    # The upper third, because most components hang there and a lattice spreads towards its foot.
    side = max(WIDTHS_PER_TILE * row_widths[: len(row_widths) // 3 + 1].max(), LEAST_SIDE)
    if budget < 1 or LEAST_ZOOM * side > bottom - top:
        return []
    bands = (cells[(cells[:, 3] > start) & (cells[:, 1] < end)] for start, end in _bands(top, bottom, side, budget))
    whole_side = max(snapped(_box_of(cells), size_wh).size_wh)
    tiles = (snapped(_box_of(band), size_wh) for band in bands if len(band))
    return [tile for tile in tiles if max(tile.size_wh) < whole_side]


def _bands(top: float, bottom: float, side: float, budget: int) -> list[tuple[float, float]]:
    """The head always gets a band of `side`. Those below it grow if the budget would not reach the foot."""
    start = top + side * (1 - OVERLAP)
    count = min(math.ceil(((bottom - start) / side - OVERLAP) / (1 - OVERLAP)), budget - 1)
    height = max((bottom - start) / (count * (1 - OVERLAP) + OVERLAP), side)
    return [(top, top + side), *((end - height, end) for end in np.linspace(bottom, start + height, count)[::-1])]


def _box_of(cells: np.ndarray) -> np.ndarray:
    return np.concatenate([cells[:, :2].min(axis=0), cells[:, 2:].max(axis=0)])
