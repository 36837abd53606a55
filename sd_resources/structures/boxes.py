"""Detections, indexed as a whole so that scores and masks never fall out of step with their boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sd_resources.structures.soft_masks import SoftMask


@dataclass(frozen=True, eq=False)
class Boxes:
    """`xyxy` is (N, 4) float32 and `scores` (N,) float32. A detector may attach a soft mask to every box."""

    xyxy: np.ndarray
    scores: np.ndarray
    masks: tuple[SoftMask, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "xyxy", np.asarray(self.xyxy, np.float32).reshape(-1, 4))
        object.__setattr__(self, "scores", np.asarray(self.scores, np.float32))
        if len(self.scores) != len(self) or (self.masks is not None and len(self.masks) != len(self)):
            raise ValueError("Boxes needs one score, and one mask if any, per box")

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros((0, 4)), np.zeros(0), ())

    @classmethod
    def merge(cls, parts: Sequence[Self]) -> Self:
        parts = [part for part in parts if len(part)]
        if not parts:
            return cls.empty()
        masks = tuple(mask for part in parts for mask in part.masks or ())
        xyxy, scores = np.concatenate([part.xyxy for part in parts]), np.concatenate([part.scores for part in parts])
        return cls(xyxy, scores, masks or None)

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, selection: np.ndarray | slice) -> Self:
        rows = np.arange(len(self))[selection]
        masks = None if self.masks is None else tuple(self.masks[row] for row in rows)
        return replace(self, xyxy=self.xyxy[rows], scores=self.scores[rows], masks=masks)

    def shifted(self, dx: float, dy: float) -> Self:
        masks = None if self.masks is None else tuple(mask.shifted(dx, dy) for mask in self.masks)
        return replace(self, xyxy=self.xyxy + np.array([dx, dy, dx, dy]), masks=masks)


def box_areas(xyxy: np.ndarray) -> np.ndarray:
    return (xyxy[:, 2:] - xyxy[:, :2]).clip(0).prod(axis=1, dtype=np.float64)


def box_intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) shared areas."""
    sides = np.minimum(first[:, None, 2:], second[None, :, 2:]) - np.maximum(first[:, None, :2], second[None, :, :2])
    return sides.clip(0).prod(axis=2, dtype=np.float64)


def box_iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(N, M) intersections over unions."""
    shared = box_intersections(first, second)
    return shared / np.maximum(box_areas(first)[:, None] + box_areas(second) - shared, 1e-9)
