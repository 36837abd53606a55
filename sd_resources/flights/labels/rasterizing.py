"""Polygons and run lengths to masks, without a pixel being drawn.

pycocotools trusts its input and can crash on a bad RLE, so it only ever sees polygons that were checked here.
"""

from collections.abc import Sequence

import numpy as np
from pycocotools import mask as coco_mask

from sd_resources.structures import Mask, Size, View

MAX_FRAMES_AWAY = 10
MAX_SIDE = 250_000


def polygon_runs(polygons: Sequence[np.ndarray], size_wh: Size) -> np.ndarray:
    """The frame's run lengths for the union of (K, 2) polygons, exactly as pycocotools draws them."""
    if size_wh[0] * size_wh[1] >= 2**31 or max(size_wh) > MAX_SIDE:
        raise ValueError("the photo's size is too large for a polygon")
    if not all(np.abs(polygon).max() <= MAX_FRAMES_AWAY * max(size_wh) for polygon in polygons):
        raise ValueError("a polygon has a point far outside the photo")
    parts = coco_mask.frPyObjects([polygon.ravel() for polygon in polygons], size_wh[1], size_wh[0])
    return unpack_counts((parts[0] if len(parts) == 1 else coco_mask.merge(parts))["counts"].decode())


def unpack_counts(counts: str | Sequence[int]) -> np.ndarray:
    """Run lengths from either kind of COCO RLE.

    In the compressed kind a character holds five bits of a signed number, lowest first, and a sixth that says
    that more follow. From the fourth on, a number is the difference from the run two places earlier.
    """
    if not isinstance(counts, str):
        return np.array(counts, np.int64)
    codes = np.frombuffer(counts.encode(), np.uint8).astype(np.int64) - ord("0")
    if not len(codes) or codes.min() < 0 or codes.max() > 63 or codes[-1] > 31:
        raise ValueError("an RLE's counts are damaged")
    lasts = np.flatnonzero(codes < 32)
    firsts = np.concatenate([[0], lasts[:-1] + 1])
    places = np.arange(len(codes)) - np.repeat(firsts, lasts - firsts + 1)
    digits = np.where(codes < 16, codes, codes - 32)
    runs = np.add.reduceat(digits << 5 * places, firsts)
    runs[1::2], runs[2::2] = runs[1::2].cumsum(), runs[2::2].cumsum()
    return runs


def runs_to_mask(runs: np.ndarray, size_wh: Size) -> Mask:
    """From run lengths down the columns of the whole frame."""
    width, height = size_wh
    if runs.sum() != width * height or runs.min() < 0 or runs.max() > width * height:
        raise ValueError(f"an RLE's counts do not add up to the photo's {width}×{height} pixels")
    lengths = runs[1::2]
    ends, lengths = runs.cumsum()[1::2][lengths > 0], lengths[lengths > 0]
    if not len(ends):
        return Mask.empty()
    columns, rows = np.divmod(ends - lengths, height)
    bottom = int((rows + lengths).max())
    top, bottom = (0, height) if bottom > height else (int(rows.min()), bottom)
    box = View(int(columns[0]), top, int(ends[-1] - 1) // height + 1, bottom)
    starts = (columns - box.x0) * (bottom - top) + rows - top
    pixel_count = box.size_wh[0] * box.size_wh[1]
    edges = np.setxor1d(starts, starts + lengths, assume_unique=True)
    return Mask(box, np.diff(np.concatenate([[0], edges[edges < pixel_count], [pixel_count]])).astype(np.uint32))
