"""What a few labelled photos teach: which candidates are wanted, and what each is called."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from sd_assets.detection.candidates import Candidates
from sd_assets.detection.ranker import SAME_OBJECT, Ranker, size_among_peers
from sd_resources.errors import InputError
from sd_resources.structures import Instances, box_intersections, box_iou
from sd_resources.structures.records import PlainRecord

APPEARANCE_WEIGHT = 0.25
LEAST_IOU = 0.3
"""People draw boxes loosely, often twice as wide as a panel."""
UNWANTED, UNCLEAR = -1, -2


@dataclass(frozen=True)
class Lesson(PlainRecord):
    """Two linear fits on `evidence`, whose last weights are their biases: (F + 1,) and (F + 1, classes)."""

    wanted: np.ndarray
    naming: np.ndarray
    classes: list[str]

    @classmethod
    def fit(cls, ranker: Ranker, examples: Sequence[tuple[Candidates, Instances]]) -> Self:
        classes = sorted({name for _, labels in examples for name in labels.classes})
        rows = np.concatenate([evidence(ranker, candidates) for candidates, _ in examples])
        targets = np.concatenate([_targets(ranker, *example, classes) for example in examples])
        if not (targets >= 0).any():
            raise InputError("No label in the examples fits anything found in its photo. Do the labels lie on a tower?")
        clear, found = targets != UNCLEAR, np.unique(targets[targets >= 0])
        wanted = _logistic(rows[clear], targets[clear] >= 0, c=0.4)
        naming = _logistic(rows[targets >= 0], targets[targets >= 0], c=1, class_weight="balanced")
        return cls(wanted[:, -1], naming, [classes[number] for number in found])

    def apply(self, ranker: Ranker, candidates: Candidates) -> tuple[np.ndarray, list[str]]:
        """Each candidate's logit and class."""
        rows = np.pad(evidence(ranker, candidates), [(0, 0), (0, 1)], constant_values=1)
        return rows @ self.wanted, [self.classes[number] for number in (rows @ self.naming).argmax(axis=1)]


def evidence(ranker: Ranker, candidates: Candidates) -> np.ndarray:
    """(N, F): the shipped ranker's opinion, which so few labels need only correct, and then the features."""
    logits = ranker.logits(candidates)
    odd_size = np.abs(size_among_peers(candidates, logits))
    return np.column_stack([logits, odd_size, ranker.standardise(candidates, APPEARANCE_WEIGHT)])


def _targets(ranker: Ranker, candidates: Candidates, labels: Instances, classes: list[str]) -> np.ndarray:
    """Each candidate's class number, or UNWANTED, or UNCLEAR where it is a poor copy of a wanted one or in a crowd."""
    xyxy, objects = candidates.boxes.xyxy, labels[~labels.crowd]
    targets = np.full(len(xyxy), UNWANTED)
    targets[(box_intersections(xyxy, labels.xyxy[labels.crowd]) > 0).any(axis=1)] = UNCLEAR
    iou = box_iou(objects.xyxy, xyxy)
    # A loose box also fits the panel together with its mount, so the ranker has a say in which mask was meant.
    fit = iou * (iou >= LEAST_IOU) * np.sqrt(expit(ranker.logits(candidates)))
    pairs = [pair for pair in zip(*linear_sum_assignment(fit, maximize=True), strict=True) if fit[pair] > 0]
    alike = np.minimum(candidates.overlaps, candidates.overlaps.T) > SAME_OBJECT
    for _, row in pairs:
        targets[alike[row]] = UNCLEAR
    for label, row in pairs:
        targets[alike[row] & (iou[label] >= LEAST_IOU)] = targets[row] = classes.index(objects.classes[label])
    return targets


def _logistic(rows: np.ndarray, targets: np.ndarray, c: float, class_weight: str | None = None) -> np.ndarray:
    """(F + 1, distinct targets) weights. Of two targets, the first gets zeros; a single one needs no fit."""
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros((rows.shape[1] + 1, len(np.unique(targets))), np.float32)
    if weights.shape[1] > 1:
        fitted = LogisticRegression(C=c, class_weight=class_weight, max_iter=1000).fit(rows, targets)
        weights[:, -len(fitted.coef_) :] = np.vstack([fitted.coef_.T, fitted.intercept_])
    return weights
