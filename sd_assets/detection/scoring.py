"""The final score and class of each candidate."""

from dataclasses import dataclass

import numpy as np

from sd_assets.detection.candidates import Candidates
from sd_resources.structures import DEFAULT_CLASS, Photo
from sd_resources.structures.records import PlainRecord


@dataclass(frozen=True)
class Scored(PlainRecord):
    """A row per candidate: `xyxy` (N, 4) and `scores` (N,), both float32, and its class."""

    xyxy: np.ndarray
    scores: np.ndarray
    classes: list[str]


def detector_scores(photo: Photo, candidates: Candidates) -> Scored:
    boxes = candidates.boxes
    return Scored(boxes.xyxy, boxes.scores.clip(0, 1), [DEFAULT_CLASS] * len(boxes))
