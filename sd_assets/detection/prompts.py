"""Where SAM's point prompts go."""

import cv2
import numpy as np

from sd_assets.conditioning.priors import Prior
from sd_assets.conditioning.tower_prior import grown
from sd_resources.models.roles import Patches
from sd_resources.structures import View
from sd_resources.structures.photo import fit_within

GRID_SIDE = 192
LEAST_SPACING = 2
"""In grid cells. Points closer than this would only repeat each other's masks."""
STEELWORK_WEIGHT = 0.2


def prompt_weights(view: View, prior: Prior | None, patches: Patches | None) -> np.ndarray:
    """A grid over the view: zero off the tower, and highest where a component is likely. Flat without a prior."""
    grid_wh = fit_within(view.size_wh, GRID_SIDE)
    if prior is None:
        return np.ones(grid_wh[::-1], np.float32)
    on_tower = prior.coverage(view, grid_wh) > 0.5
    if patches is None:
        return on_tower.astype(np.float32)
    # A close view shows the tower's outline better than the whole photo did, from which the prior was made.
    beside = grown(prior).coverage(view, grid_wh) > 0.5
    on_tower |= beside & (cv2.resize(patches.tower, grid_wh) > 0.5)
    return on_tower * cv2.resize(patches.component, grid_wh).clip(STEELWORK_WEIGHT)


def place_points(view: View, weights: np.ndarray, count: int) -> np.ndarray:
    """(N, 2) points in the view's pixels."""
    return ((spread(weights, count) + 0.5) * view.size_wh / weights.shape[::-1]).astype(np.float32)


def spread(weights: np.ndarray, count: int) -> np.ndarray:
    """(N, 2) cells as xy. Each is the one farthest from those before it, with its distance scaled by its weight."""
    cells = np.argwhere(weights > 0)[:, ::-1]
    weight, distance = weights[weights > 0], np.full(len(cells), float(sum(weights.shape)))
    chosen: list[int] = []
    while len(chosen) < count and (pull := weight * distance).max(initial=0) >= LEAST_SPACING:
        chosen.append(int(pull.argmax()))
        np.minimum(distance, np.hypot(*(cells - cells[chosen[-1]]).T), out=distance)
    return cells[chosen]
