"""Where SAM's point prompts go."""

import cv2
import numpy as np

from sd_assets.conditioning.priors import Prior
from sd_resources.structures import View
from sd_resources.structures.photo import fit_within

GRID_SIDE = 192
LEAST_SPACING = 2
"""In grid cells. Points closer than this would only repeat each other's masks."""
STEELWORK_WEIGHT = 0.2


def place_points(view: View, prior: Prior | None, component: np.ndarray | None, count: int) -> np.ndarray:
    """(N, 2) points in the view's pixels: over the prior, denser where a component is likely. Without one, all over."""
    grid_wh = fit_within(view.size_wh, GRID_SIDE)
    weights = np.ones(grid_wh[::-1], np.float32)
    if prior:
        weights *= prior.coverage(view, grid_wh) > 0.5
        if component is not None:
            weights *= cv2.resize(component, grid_wh).clip(STEELWORK_WEIGHT)
    return ((spread(weights, count) + 0.5) * view.size_wh / grid_wh).astype(np.float32)


def spread(weights: np.ndarray, count: int) -> np.ndarray:
    """(N, 2) cells as xy. Each is the one farthest from those before it, with its distance scaled by its weight."""
    cells = np.argwhere(weights > 0)[:, ::-1]
    weight, distance = weights[weights > 0], np.full(len(cells), float(sum(weights.shape)))
    chosen: list[int] = []
    while len(chosen) < count and (pull := weight * distance).max(initial=0) >= LEAST_SPACING:
        chosen.append(int(pull.argmax()))
        np.minimum(distance, np.hypot(*(cells - cells[chosen[-1]]).T), out=distance)
    return cells[chosen]
