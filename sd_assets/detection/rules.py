"""The confidence cut and equations 13 to 16 of the paper."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from sd_resources.settings.schema import RefineSettings
from sd_resources.structures import Size, box_areas, box_intersections
from sd_resources.structures.bilinear import bilinear_weights


class Verdict(IntEnum):
    """Why a box was dropped. Each rule is named after its threshold in `refine`."""

    kept = 0
    min_score = 1
    max_size = 2
    max_containment = 3
    min_depth = 4


@dataclass(frozen=True)
class Measures:
    """What the rules look at, none of which depends on a threshold: (N,) arrays, and (N, N) `containment`."""

    scores: np.ndarray
    size: np.ndarray
    containment: np.ndarray
    depth: np.ndarray


def relative_sides(xyxy: np.ndarray, tower_xyxy: np.ndarray) -> np.ndarray:
    """(N, 2): each box's width and height, as shares of the tower's."""
    return (xyxy[:, 2:] - xyxy[:, :2]) / np.maximum(tower_xyxy[2:] - tower_xyxy[:2], 1)


def relative_size(xyxy: np.ndarray, tower_xyxy: np.ndarray) -> np.ndarray:
    return relative_sides(xyxy, tower_xyxy).max(axis=1)


def containment(xyxy: np.ndarray) -> np.ndarray:
    """Equation 13: the share of box i that lies in box j."""
    return box_intersections(xyxy, xyxy) / np.maximum(box_areas(xyxy), 1e-9)[:, None]


def mean_depth(xyxy: np.ndarray, depth: np.ndarray, size_wh: Size) -> np.ndarray:
    """Equation 15 on the depth map stretched over the photo, without upsampling it: the mean is separable."""
    rows = _mean_weights(xyxy[:, 1], xyxy[:, 3], depth.shape[0], size_wh[1])
    columns = _mean_weights(xyxy[:, 0], xyxy[:, 2], depth.shape[1], size_wh[0])
    return ((rows @ depth.astype(np.float32)) * columns).sum(axis=1)


def _mean_weights(starts: np.ndarray, ends: np.ndarray, cells: int, pixels: int) -> np.ndarray:
    """(N, cells) weights that average over every pixel that each span touches."""
    first = np.floor(starts).clip(0, pixels - 1)[:, None]
    after = np.maximum(np.ceil(ends).clip(0, pixels)[:, None], first + 1)
    positions = np.arange(pixels)
    inside = ((positions >= first) & (positions < after)).astype(np.float32)
    return (inside @ bilinear_weights(positions, cells, 0, pixels) / (after - first)).astype(np.float32)


def apply_rules(measures: Measures, refine: RefineSettings) -> tuple[np.ndarray, np.ndarray]:
    """Equation 16: each box's verdict, and the value that got it dropped. The rules act in the paper's order."""
    verdicts = np.zeros(len(measures.scores), np.uint8)
    values = np.zeros(len(measures.scores), np.float32)

    def drop(verdict: Verdict, broken: np.ndarray, measured: np.ndarray) -> None:
        dropped = broken & (verdicts == Verdict.kept)
        verdicts[dropped], values[dropped] = verdict, measured[dropped]

    drop(Verdict.min_score, measures.scores < refine.min_score, measures.scores)
    if refine.enabled:
        drop(Verdict.max_size, measures.size > refine.max_size, measures.size)
        nested = nesting(measures.containment, measures.scores, verdicts == Verdict.kept, refine.max_containment)
        drop(Verdict.max_containment, nested > refine.max_containment, nested)
        drop(Verdict.min_depth, measures.depth < refine.min_depth, measures.depth)
    return verdicts, values


def nesting(containment: np.ndarray, scores: np.ndarray, running: np.ndarray, limit: float) -> np.ndarray:
    """Equation 14: each running box's greatest containment, either way, with a better box that itself stays."""
    nested = np.zeros(len(scores))
    waiting = running.copy()
    order = np.argsort(-scores, kind="stable")
    for row in order[running[order]].tolist():
        waiting[row] = False
        if nested[row] <= limit:
            np.maximum(nested, np.maximum(containment[row], containment[:, row]), out=nested, where=waiting)
    return nested
