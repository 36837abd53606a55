"""The paper's equations 2 to 6, from pixels pooled over all photos."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np

VOID = 255
"""In a map of labels, a pixel that is neither learned from nor scored. 0 is the background."""
METRICS = ("iou", "dice", "precision", "recall", "pixel_accuracy")


def confusion(labelled: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Pixel counts of two uint8 maps, a row per label and a column per prediction, the background's first."""
    size = 1 + classes
    return np.stack([np.bincount(predicted[labelled == label], minlength=size) for label in range(size)])


def scores(counts: np.ndarray, classes: Sequence[str]) -> dict[str, Any]:
    """Means leave out the background, as the paper's do, and any class that is neither labelled nor predicted."""
    by_class = {name: _class_scores(counts, row) for row, name in enumerate(classes, 1)}
    present = [each for each in by_class.values() if each]
    return {
        "classes": by_class,
        "mean": {metric: fmean(each[metric] for each in present) for metric in METRICS} if present else None,
        "background": _class_scores(counts, 0),
        "overall_accuracy": float(counts.trace() / max(counts.sum(), 1)),
    }


def _class_scores(counts: np.ndarray, row: int) -> dict[str, float] | None:
    hits, labelled, predicted = map(int, (counts[row, row], counts[row].sum(), counts[:, row].sum()))
    if not labelled + predicted:
        return None
    recall = hits / max(labelled, 1)
    return {
        "iou": hits / (labelled + predicted - hits),
        "dice": 2 * hits / (labelled + predicted),
        "precision": hits / max(predicted, 1),
        "recall": recall,
        "pixel_accuracy": recall,  # Equation 4 defines it so.
    }
