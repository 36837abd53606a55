"""Labelled photos in one entry."""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from sd_resources.structures import Instances
from sd_resources.structures.records import Record


@dataclass(frozen=True)
class LabelSet:
    """`unmatched` are the names in the label file that fit no photo."""

    photos: dict[str, Instances]
    unmatched: list[str]

    def to_record(self) -> Record:
        parts = [Instances.empty((0, 0)), *self.photos.values()]
        joined = Instances(
            (0, 0),
            np.concatenate([part.xyxy for part in parts]),
            np.concatenate([part.scores for part in parts]),
            tuple(chain.from_iterable(part.classes for part in parts)),
            tuple(chain.from_iterable(part.masks for part in parts)),
            np.concatenate([part.crowd for part in parts]),
        )
        return joined.to_record() | {
            "names": list(self.photos),
            "sizes_wh": [part.size_wh for part in self.photos.values()],
            "counts": [len(part) for part in self.photos.values()],
            "unmatched": self.unmatched,
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        joined, ends = Instances.from_record(record), np.cumsum(record["counts"], dtype=int)
        photos = {
            name: replace(joined[end - count : end], size_wh=tuple(size_wh))
            for name, size_wh, count, end in zip(
                record["names"], record["sizes_wh"], record["counts"], ends, strict=True
            )
        }
        return cls(photos, record["unmatched"])
