"""A depth buffer for convex quads, vectorised over scan lines."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sd_resources.flights.sample.camera import Pinhole

BAND_PIXELS = 400_000
FACE_BITS = 24
NEARNESS_SCALE = 2.0**34


class Hits(NamedTuple):
    """Covered pixels, each with its nearest quad and that quad's depth there."""

    rows: np.ndarray
    columns: np.ndarray
    faces: np.ndarray
    depths: np.ndarray


def fit_planes(xy: np.ndarray, values: np.ndarray) -> np.ndarray:
    """(3, N) a, b and c such that a * column + b * row + c blends the (N, 4) values at the (N, 4, 2) corners."""
    (x0, x1), (y0, y1) = (xy[:, 2:] - xy[:, :2]).T
    v0, v1 = (values[:, 2:] - values[:, :2]).T
    area = x0 * y1 - x1 * y0 + 1e-12
    a, b = (v0 * y1 - v1 * y0) / area, (v1 * x0 - v0 * x1) / area
    x, y = xy.mean(axis=1).T - 0.5
    return np.stack([a, b, values.mean(axis=1) - a * x - b * y])


def rasterise(camera: Pinhole, corners: np.ndarray) -> Iterator[Hits]:
    """What the camera sees of (N, 4, 3) quads, a band of rows at a time so that memory stays small."""
    width, height = camera.size_wh
    xy, depths = camera.project(corners)
    nearness = fit_planes(xy, NEARNESS_SCALE / depths.clip(0.1))
    xs, ys = np.ascontiguousarray(xy.T - 0.5, np.float32)
    tops, bottoms = np.ceil([ys.min(axis=0), ys.max(axis=0)]).astype(np.int64)
    in_view = (depths > 0.5).all(axis=1) & (xs.max(axis=0) > 0) & (xs.min(axis=0) < width)
    band = max(BAND_PIXELS // width, 1)
    for top in range(0, height, band):
        bottom = min(top + band, height)
        faces = np.flatnonzero(in_view & (tops < bottom) & (bottoms > top))
        first = tops[faces].clip(top)
        counts = bottoms[faces].clip(max=bottom) - first
        faces, rows = faces.repeat(counts), _ranges(first, counts)
        lefts, counts = _spans(xs.take(faces, axis=1), ys.take(faces, axis=1), rows.astype(np.float32), width)
        a, b, c = nearness.take(faces, axis=1)
        # With nearness in the high bits and the face in the low ones, one maximum finds both.
        keys = ((a * lefts + b * rows + c).clip(1, 2**38).astype(np.int64) << FACE_BITS | faces).repeat(counts)
        steps = _ranges(np.zeros_like(counts), counts)
        keys += (a.clip(-(2**30), 2**30).astype(np.int64) << FACE_BITS).repeat(counts) * steps
        nearest = np.zeros((bottom - top) * width, np.int64)
        np.maximum.at(nearest, ((rows - top) * width + lefts).repeat(counts) + steps, keys)
        pixels = np.flatnonzero(nearest > 0)
        if len(pixels):
            keys, rows = nearest[pixels], pixels // width
            depth = NEARNESS_SCALE / (keys >> FACE_BITS).astype(np.float32).clip(1)
            yield Hits(rows + top, pixels - rows * width, keys & (2**FACE_BITS - 1), depth)


def _spans(xs: np.ndarray, ys: np.ndarray, rows: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The first column and the pixel count where each row crosses its quad, whose corners are (4, N)."""
    next_xs, next_ys = np.roll(xs, 1, axis=0), np.roll(ys, 1, axis=0)
    crosses = (ys <= rows) != (next_ys <= rows)
    at = xs + (rows - ys) * (next_xs - xs) / np.where(crosses, next_ys - ys, np.nan)
    lefts, rights = np.ceil([np.fmin.reduce(at), np.fmax.reduce(at)]).clip(0, width).astype(np.int64)
    return lefts, rights - lefts


def _ranges(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return (starts - np.cumsum(counts) + counts).repeat(counts) + np.arange(counts.sum())
