"""Masks as SVG paths, which the page draws sharply at any zoom."""

import math

import cv2
import numpy as np

from sd_resources.structures import Mask

CELLS_ACROSS = 400
"""A mask longer than this is sampled, so its cost does not grow with the photo."""
TOLERANCE = 0.75


def outline(mask: Mask, cells_across: int = CELLS_ACROSS) -> str:
    """A path in photo pixels through the centres of the border pixels. Fill it even-odd, for the holes."""
    if not mask.area:
        return ""
    step = math.ceil(max(mask.box.size_wh) / cells_across)
    contours, _ = cv2.findContours(sample(mask, step).T, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    rings = (cv2.approxPolyDP(contour, TOLERANCE, True)[:, 0, ::-1] * step for contour in contours)
    return "".join(_ring(points + mask.box[:2]) for points in rings)


def sample(mask: Mask, step: int) -> np.ndarray:
    """`mask.crop()[::step, ::step]` as uint8, from the runs alone."""
    width, height = mask.box.size_wh
    columns, rows = math.ceil(width / step), math.ceil(height / step)
    column, row = np.divmod(np.cumsum(mask.runs, dtype=np.int64), height)
    samples_before = -(-column // step) * rows + (column % step == 0) * -(-row // step)
    is_on = (np.arange(len(mask.runs)) % 2).astype(np.uint8)
    return np.repeat(is_on, np.diff(samples_before, prepend=0)).reshape(columns, rows).T


def _ring(points: np.ndarray) -> str:
    x, y = points[0].tolist()
    return f"M{x}.5 {y}.5l{' '.join(map(str, np.diff(points, axis=0).ravel().tolist())) or '0 0'}z"
