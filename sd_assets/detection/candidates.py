"""Every detection above a low floor, with what ranking and the rules need."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sd_assets.detection import rules
from sd_resources.structures import Boxes
from sd_resources.structures.records import Record
from sd_resources.structures.soft_masks import pack_soft_masks, unpack_soft_masks


@dataclass(frozen=True)
class Candidates:
    """`features` (N, F) float16 are there for the learned ranking, and `containment` (N, N) float16 with masks."""

    boxes: Boxes
    features: np.ndarray | None = None
    containment: np.ndarray | None = None

    @cached_property
    def overlaps(self) -> np.ndarray:
        """(N, N): the share of candidate i that lies in candidate j, by their masks where they have any."""
        return rules.containment(self.boxes.xyxy) if self.containment is None else self.containment.astype(np.float32)

    def to_record(self) -> Record:
        masks = {} if self.boxes.masks is None else pack_soft_masks(self.boxes.masks)
        boxes = {"xyxy": self.boxes.xyxy, "scores": self.boxes.scores, **masks}
        return boxes | {"features": self.features, "containment": self.containment}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        masks = unpack_soft_masks(record) if "patch_values" in record else None
        return cls(Boxes(record["xyxy"], record["scores"], masks), record["features"], record["containment"])
