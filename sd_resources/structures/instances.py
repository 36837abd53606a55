"""The objects in one photo, predicted or labelled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sd_resources.structures.masks import Mask, pack_masks, unpack_masks
from sd_resources.structures.photo import Size

DEFAULT_CLASS = "component"


@dataclass(frozen=True, eq=False)
class Instances:
    """`xyxy` is (N, 4) float32, `scores` (N,) float32 and `crowd` (N,) bool. A label that is only a box has no mask."""

    size_wh: Size
    xyxy: np.ndarray
    scores: np.ndarray
    classes: tuple[str, ...]
    masks: tuple[Mask | None, ...]
    crowd: np.ndarray

    @classmethod
    def empty(cls, size_wh: Size) -> Self:
        return cls.from_masks(size_wh, [])

    @classmethod
    def from_masks(
        cls, size_wh: Size, masks: Sequence[Mask], scores: np.ndarray | None = None, classes: Sequence[str] = ()
    ) -> Self:
        return cls(
            size_wh,
            np.array([mask.box for mask in masks], np.float32).reshape(-1, 4),
            np.ones(len(masks), np.float32) if scores is None else np.asarray(scores, np.float32),
            tuple(classes) or (DEFAULT_CLASS,) * len(masks),
            tuple(masks),
            np.zeros(len(masks), bool),
        )

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, selection: np.ndarray | slice) -> Self:
        rows = np.arange(len(self))[selection]
        classes, masks = tuple(self.classes[row] for row in rows), tuple(self.masks[row] for row in rows)
        return type(self)(self.size_wh, self.xyxy[rows], self.scores[rows], classes, masks, self.crowd[rows])

    def to_record(self) -> dict[str, Any]:
        """Arrays and JSON values, as the store holds them."""
        return {
            "size_wh": list(self.size_wh),
            "xyxy": self.xyxy,
            "scores": self.scores,
            "classes": list(self.classes),
            "crowds": np.flatnonzero(self.crowd).tolist(),
            "without_mask": [row for row, mask in enumerate(self.masks) if mask is None],
            **pack_masks([mask or Mask.empty() for mask in self.masks]),
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        without_mask = set(record["without_mask"])
        masks = tuple(None if row in without_mask else mask for row, mask in enumerate(unpack_masks(record)))
        crowd = np.isin(np.arange(len(masks)), record["crowds"])
        return cls(tuple(record["size_wh"]), record["xyxy"], record["scores"], tuple(record["classes"]), masks, crowd)
