"""The final score and class of each candidate."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from sd_assets.detection.candidates import Candidates
from sd_assets.detection.lessons import Lesson
from sd_assets.detection.ranker import Ranker
from sd_resources.structures import DEFAULT_CLASS, Photo
from sd_resources.structures.records import PlainRecord, Record


@dataclass(frozen=True)
class Scored(PlainRecord):
    """A row per candidate: `xyxy` (N, 4) and `scores` (N,), both float32, and its class."""

    xyxy: np.ndarray
    scores: np.ndarray
    classes: list[str]


@dataclass(frozen=True)
class Ranking:
    """What one flight's candidates are ranked by: the shipped ranker, and what its examples teach if it has any."""

    ranker: Ranker
    lesson: Lesson | None = None

    def to_record(self) -> Record:
        return vars(self.ranker) | (vars(self.lesson) if self.lesson else {})

    @classmethod
    def from_record(cls, record: Record) -> Self:
        ranker = Ranker(record["mean"], record["spread"], record["weights"], record["bias"])
        return cls(
            ranker, Lesson(record["wanted"], record["naming"], record["classes"]) if "wanted" in record else None
        )


def learned_scores(photo: Photo, candidates: Candidates, ranking: Ranking) -> Scored:
    if ranking.lesson:
        logits, classes = ranking.lesson.apply(ranking.ranker, candidates)
    else:
        logits, classes = ranking.ranker.logits(candidates), [DEFAULT_CLASS] * len(candidates.boxes)
    return Scored(candidates.boxes.xyxy, expit(logits).astype(np.float32), classes)


def detector_scores(photo: Photo, candidates: Candidates) -> Scored:
    boxes = candidates.boxes
    return Scored(boxes.xyxy, boxes.scores.clip(0, 1), [DEFAULT_CLASS] * len(boxes))
