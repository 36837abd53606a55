"""A picture of any size through a network, in overlapping tiles that fade into each other."""

from collections.abc import Callable, Iterator
from itertools import product

import cv2
import numpy as np

from sd_resources.settings.lines import STRIDE

OVERLAP = 3 * STRIDE
CERTAIN = 60_000
"""A chance of 1, with room left in a uint16 for the rounding of each tile's share."""


def tiled_chances(rgb: np.ndarray, tile: int, outputs: int, predict: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    """(outputs, H, W) uint16 out of `CERTAIN`. `predict` gives one tile's (outputs, h, w) chances."""
    padded = pad_to_stride(rgb)
    total = np.zeros((outputs, *padded.shape[:2]), np.uint16)
    for (rows, down), (columns, across) in product(*(_spans(size, tile) for size in padded.shape[:2])):
        share = predict(padded[rows, columns]) * np.outer(down, CERTAIN * across)
        total[:, rows, columns] += np.rint(share).astype(np.uint16)
    return total[:, : rgb.shape[0], : rgb.shape[1]]


def pad_to_stride(rgb: np.ndarray) -> np.ndarray:
    below, beside = (max(-size % STRIDE, 2 * STRIDE - size) for size in rgb.shape[:2])
    return cv2.copyMakeBorder(rgb, 0, below, 0, beside, cv2.BORDER_REFLECT_101)


def _spans(size: int, tile: int) -> Iterator[tuple[slice, np.ndarray]]:
    """Tiles along one axis, with weights that sum to 1 everywhere. All lie on the grid of the network's pooling."""
    tile = min(tile, size)
    spans = [slice(start, start + tile) for start in (*range(0, size - tile, max(tile - OVERLAP, 1)), size - tile)]
    from_edge = np.minimum(np.arange(tile), np.arange(tile)[::-1]) + 1
    fade, total = np.minimum(from_edge, OVERLAP).astype(np.float32) ** 2, np.zeros(size, np.float32)
    for span in spans:
        total[span] += fade
    return ((span, fade / total[span]) for span in spans)
