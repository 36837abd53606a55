"""F1 under any refinement settings, from overlaps that are worked out once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pycocotools import mask as coco_mask

from sd_assets.detection.rules import Measures, Verdict, apply_rules
from sd_assets.evaluation.matching import LOOSE_IOU, STRICT_IOU, rles_of, tight_xywh
from sd_resources.settings.schema import RefineSettings
from sd_resources.structures import Instances


@dataclass(frozen=True)
class Trial:
    """One photo's candidates. `rows` are those that have a mask, best first, as rows of `measures`.

    For each of `rows`, `partners` lists the labels that it may match, closest first, and `in_crowd` says whether a
    crowd excuses it from being a false alarm.
    """

    measures: Measures
    rows: np.ndarray
    partners: list[list[int]]
    in_crowd: np.ndarray

    @classmethod
    def of(cls, measures: Measures, rows: np.ndarray, found: Instances, labelled: Instances, on_masks: bool) -> "Trial":
        """`found` holds an instance for each of `rows`."""
        shapes, least = (rles_of, STRICT_IOU) if on_masks else (tight_xywh, LOOSE_IOU)
        overlaps = np.zeros((len(found), len(labelled)))
        if overlaps.size:
            overlaps = np.asarray(coco_mask.iou(shapes(found), shapes(labelled), labelled.crowd.tolist()))
        close = overlaps >= least
        # Of two equally close labels, COCO takes the later.
        orders = np.argsort(overlaps, axis=1, kind="stable")[:, ::-1]
        partners = [order[may[order]].tolist() for order, may in zip(orders, close & ~labelled.crowd, strict=True)]
        return cls(measures, rows, partners, (close & labelled.crowd).any(axis=1))

    def outcomes(self, refine: RefineSettings) -> tuple[np.ndarray, np.ndarray]:
        """The scores of the hits, and of the hits and false alarms together, by COCO's greedy matching."""
        verdicts, _ = apply_rules(self.measures, refine)
        kept = verdicts[self.rows] == Verdict.kept
        hit = np.zeros(len(kept), bool)
        taken: set[int] = set()
        for place in np.flatnonzero(kept).tolist():
            for label in self.partners[place]:
                if label not in taken:
                    taken.add(label)
                    hit[place] = True
                    break
        scores = self.measures.scores[self.rows]
        return scores[hit], scores[hit | (kept & ~self.in_crowd)]


def f1_scores(
    trials: Sequence[Trial], labelled: int, refine: RefineSettings, min_scores: Sequence[float]
) -> np.ndarray:
    """The pooled F1 at each of `min_scores`. `labelled` counts the labels of failed photos too.

    Neither the rules nor the matching let a box affect a better one, so one pass serves every confidence.
    """
    lowest = refine.model_copy(update={"min_score": min(min_scores)})
    cuts = np.array(min_scores, np.float32)[:, None]
    hits, counted = np.zeros((2, len(cuts)))
    for trial in trials:
        hit_scores, counted_scores = trial.outcomes(lowest)
        hits += (hit_scores >= cuts).sum(axis=1)
        counted += (counted_scores >= cuts).sum(axis=1)
    return 2 * hits / (counted + labelled)
