"""Scores of any set of photos, pooled from their matches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools.cocoeval import Params

from sd_assets.evaluation.matching import COCO_IOUS, HIT, IGNORED, IOUS, LOOSE_IOU, STRICT_IOU, Match

METRICS = (
    *("map", "ap50", "ap75", "precision", "recall", "f1", "matched_iou", "semantic_iou", "dice"),
    *("loose_ap", "loose_precision", "loose_recall", "loose_f1", "box_ap50"),
)
RECALL_LEVELS = Params().recThrs


def pool(matches: Sequence[Match]) -> dict[str, float | int | str | None]:
    """Every score in `METRICS`, with its `basis` and the counts behind it.

    The basis is "masks" when every label has one. Otherwise all are scored as "boxes", since the two kinds of IoU
    cannot share a ranking, and `semantic_iou` and `dice` are None. With nothing labelled, every score is None.
    """
    basis = _basis(matches)
    labelled = sum(match["labelled"] for match in matches)
    return {
        "basis": basis,
        **dict.fromkeys(METRICS),
        **(_scores(matches, basis) if labelled else {}),
        "photos": len(matches),
        "failed_photos": sum(match["failed"] for match in matches),
        "labelled": labelled,
        "box_only_labels": sum(match["box_only_labels"] for match in matches),
        "predicted": sum(len(match["scores"]) for match in matches),
    }


def precision_recall_curve(matches: Sequence[Match]) -> dict[str, Any]:
    """The `precision` and `recall` that a cut at each of the falling `scores` would give, at the headline `iou`."""
    basis = _basis(matches)
    iou = STRICT_IOU if basis == "masks" else LOOSE_IOU
    scores, precision, recall = _Ranking(matches, basis).curve(iou)
    ends_a_tie = np.diff(scores, append=-np.inf) < 0
    points = {"scores": scores, "precision": precision, "recall": recall}
    return {"basis": basis, "iou": iou, **{name: values[ends_a_tie].tolist() for name, values in points.items()}}


class _Ranking:
    """The predictions of all photos, best first."""

    def __init__(self, matches: Sequence[Match], basis: str) -> None:
        scores = np.array([score for match in matches for score in match["scores"]])
        outcomes = np.hstack([np.zeros((len(IOUS), 0)), *(match[basis]["outcomes"] for match in matches)])
        order = np.argsort(-scores, kind="stable")
        self.scores, self.outcomes = scores[order], outcomes[:, order]
        self.labelled = sum(match["labelled"] for match in matches)

    def curve(self, iou: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Score, precision and recall after each prediction that counts."""
        outcomes = self.outcomes[IOUS.index(iou)]
        counts = outcomes != IGNORED
        hits = np.cumsum(outcomes[counts] == HIT)
        return self.scores[counts], hits / np.arange(1, len(hits) + 1), hits / max(self.labelled, 1)

    def average_precision(self, iou: float) -> float:
        """COCO's: the mean, over 101 levels of recall, of the best precision at that level or beyond."""
        _, precision, recall = self.curve(iou)
        best_beyond = np.maximum.accumulate(np.append(precision, 0)[::-1])[::-1]
        return float(best_beyond[np.searchsorted(recall, RECALL_LEVELS)].mean())

    def totals(self, iou: float) -> dict[str, float]:
        outcomes = self.outcomes[IOUS.index(iou)]
        hits, counted = int((outcomes == HIT).sum()), int((outcomes != IGNORED).sum())
        return {
            "precision": hits / max(counted, 1),
            "recall": hits / self.labelled,
            "f1": 2 * hits / (counted + self.labelled),
        }


def _basis(matches: Sequence[Match]) -> str:
    return "masks" if all(match["masks"] for match in matches) else "boxes"


def _scores(matches: Sequence[Match], basis: str) -> dict[str, float]:
    ranking, boxes = _Ranking(matches, basis), _Ranking(matches, "boxes")
    hit_ious = [iou for match in matches for iou in match[basis]["hit_ious"]]
    return {
        "map": float(np.mean([ranking.average_precision(iou) for iou in COCO_IOUS])),
        "ap50": ranking.average_precision(STRICT_IOU),
        "ap75": ranking.average_precision(0.75),
        **ranking.totals(STRICT_IOU),
        "matched_iou": sum(hit_ious) / max(len(hit_ious), 1),
        **(_semantic_scores(matches) if basis == "masks" else {}),
        "loose_ap": boxes.average_precision(LOOSE_IOU),
        **{f"loose_{name}": value for name, value in boxes.totals(LOOSE_IOU).items()},
        "box_ap50": boxes.average_precision(STRICT_IOU),
    }


def _semantic_scores(matches: Sequence[Match]) -> dict[str, float]:
    """Pixels are pooled over the set, not averaged per photo."""
    shared = sum(match["masks"]["shared_pixels"] for match in matches)
    iou = shared / max(sum(match["masks"]["united_pixels"] for match in matches), 1)
    return {"semantic_iou": iou, "dice": 2 * iou / (1 + iou)}
