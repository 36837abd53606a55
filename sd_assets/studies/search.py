"""The grid of thresholds, and its best point."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from operator import attrgetter

import numpy as np

from sd_assets.studies.trials import Trial, f1_scores
from sd_resources.settings import Settings
from sd_resources.settings.schema import RefineSettings

RECOVERY, MIN_SCORE = "prior.depth_threshold", "refine.min_score"
MAX_RECOVERY_VALUES = 5
RECOVERY_STEP = 40
RULE_VALUES = {
    "refine.max_size": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0),
    "refine.max_containment": (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "refine.min_depth": (0, 20, 40, 70, 100, 130, 160),
}
# Fine enough for Grounding DINO, whose useful scores lie under 0.3, and wide enough for probabilities.
MIN_SCORES = tuple(hundredths / 100 for hundredths in range(2, 100, 2))

Axes = dict[str, list[float]]
"""Rising values for depth recovery, each rule and the confidence, in this order."""


def current_values(settings: Settings) -> dict[str, float]:
    return {key: float(attrgetter(key)(settings)) for key in (RECOVERY, *RULE_VALUES, MIN_SCORE)}


def grid_axes(settings: Settings, recovery_count: int) -> Axes:
    """Every axis holds the current value. Rules that are switched off keep only that."""
    current = current_values(settings)
    steps = sorted(range(-MAX_RECOVERY_VALUES, MAX_RECOVERY_VALUES), key=lambda step: (abs(step), -step))
    recoveries = [value for step in steps if 0 <= (value := current[RECOVERY] + step * RECOVERY_STEP) <= 255]
    others = {RECOVERY: recoveries[:recovery_count], MIN_SCORE: MIN_SCORES}
    others |= RULE_VALUES if settings.refine.enabled else {}
    return {key: sorted({value, *map(float, others.get(key, ()))}) for key, value in current.items()}


def search_refinement(trials: Sequence[Trial], labelled: int, refine: RefineSettings, axes: Axes) -> np.ndarray:
    """F1 with a dimension for each rule and one for the confidence."""
    names, rule_axes = [key.removeprefix("refine.") for key in RULE_VALUES], [axes[key] for key in RULE_VALUES]
    scores = [
        f1_scores(trials, labelled, refine.model_copy(update=dict(zip(names, values, strict=True))), axes[MIN_SCORE])
        for values in product(*rule_axes)
    ]
    return np.reshape(scores, [*map(len, rule_axes), -1])


@dataclass(frozen=True)
class Grid:
    """`f1` has a dimension for each axis."""

    axes: Axes
    f1: np.ndarray

    def best(self, current: dict[str, float]) -> dict[str, float]:
        """Of the points with the best F1, the one that changes the fewest values, and these by the fewest steps."""
        points = np.argwhere(self.f1 == self.f1.max())
        steps = np.abs(points - self._place(current))
        point = points[np.lexsort((steps.sum(axis=1), np.count_nonzero(steps, axis=1)))[0]]
        return {key: values[place] for (key, values), place in zip(self.axes.items(), point, strict=True)}

    def at(self, point: dict[str, float]) -> float:
        return float(self.f1[self._place(point)])

    def effects(self, point: dict[str, float]) -> dict[str, dict[str, list[float]]]:
        """F1 along each axis that was searched, with the other values held at `point`."""
        return {
            key: {"values": values, "f1": [self.at(point | {key: value}) for value in values]}
            for key, values in self.axes.items()
            if len(values) > 1
        }

    def _place(self, point: dict[str, float]) -> tuple[int, ...]:
        return tuple(values.index(point[key]) for key, values in self.axes.items())
