"""The ranker that ships: a logistic fit of candidates' features on rendered towers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from sd_assets.detection import rules
from sd_assets.detection.candidates import Candidates
from sd_assets.detection.features import TRAIT_COUNT
from sd_resources.structures import box_areas
from sd_resources.structures.records import PlainRecord

MOST_DEVIATIONS = 3
"""A trait far outside what was fitted on must not outvote the others."""
APPEARANCE_WEIGHT = 0.05
"""Rendered surfaces are a poor guide to real ones, so the fit leans on the traits."""
SMALLNESS_PENALTY = 0.6
SAME_OBJECT = 0.6
"""The containment above which two masks are taken for one object."""


@dataclass(frozen=True)
class Ranker(PlainRecord):
    """`mean`, `spread` and `weights` have a value per feature."""

    mean: np.ndarray
    spread: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, features: np.ndarray, is_component: np.ndarray) -> Self:
        from sklearn.linear_model import LogisticRegression

        mean, spread = features.mean(axis=0, dtype=np.float32), features.std(axis=0, dtype=np.float32)
        spread[TRAIT_COUNT:] = spread[TRAIT_COUNT:].mean()
        rows = _standardise(features, mean, spread, APPEARANCE_WEIGHT)
        fitted = LogisticRegression(C=0.1, max_iter=1000).fit(rows, is_component)
        return cls(mean, spread, fitted.coef_[0].astype(np.float32), fitted.intercept_.astype(np.float32))

    def standardise(self, candidates: Candidates, appearance_weight: float) -> np.ndarray:
        assert candidates.features is not None
        return _standardise(candidates.features, self.mean, self.spread, appearance_weight)

    def logits(self, candidates: Candidates) -> np.ndarray:
        """Clamps and bolts look like components too, but are far smaller than the photo's surest ones."""
        alone = self.standardise(candidates, APPEARANCE_WEIGHT) @ self.weights + self.bias
        return alone + SMALLNESS_PENALTY * size_among_peers(candidates, alone).clip(max=0)


def size_among_peers(candidates: Candidates, logits: np.ndarray) -> np.ndarray:
    """The log of each box's area, less that of the surest objects in its photo."""
    sizes = np.log(box_areas(candidates.boxes.xyxy).clip(1))
    distinct = rules.nesting(candidates.overlaps, logits, np.ones(len(sizes), bool), SAME_OBJECT) <= SAME_OBJECT
    trust = expit(logits.astype(np.float64)) ** 4 * distinct
    return sizes - sizes @ trust / max(trust.sum(), np.finfo(float).tiny)


def _standardise(features: np.ndarray, mean: np.ndarray, spread: np.ndarray, appearance_weight: float) -> np.ndarray:
    rows = ((features - mean) / spread).clip(-MOST_DEVIATIONS, MOST_DEVIATIONS)
    rows[:, TRAIT_COUNT:] *= appearance_weight
    return rows
