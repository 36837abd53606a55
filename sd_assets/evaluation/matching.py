"""One photo's predictions against its labels, by COCO's rules with all classes as one and no cap on detections."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask
from pycocotools.cocoeval import COCOeval, Params

from sd_resources.structures import Instances, Mask

LOOSE_IOU = 0.3
STRICT_IOU = 0.5
COCO_IOUS: tuple[float, ...] = tuple(Params().iouThrs.tolist())
IOUS = (LOOSE_IOU, *COCO_IOUS)

FALSE_ALARM, HIT, IGNORED = range(3)
VERDICTS = ("false alarm", "hit", "ignored")

Match = dict[str, Any]
Rle = dict[str, Any]


def match_photo(predicted: Instances | None, labelled: Instances) -> Match:
    """All that pooling needs of one photo, as JSON values. `predicted` is None when the photo failed.

    `boxes` and `masks` each hold `outcomes`, a row per threshold in `IOUS` and a column per prediction. `masks` is None
    unless every instance has one. `verdicts` and `label_verdicts` follow the order of the instances, at the headline
    IoU: 0.5 on masks, else 0.3 on boxes. A crowd, and a prediction that only a crowd explains, are "ignored".
    """
    failed = predicted is None
    if predicted is None:
        predicted = Instances.empty(labelled.size_wh)
    boxes = _Matcher(tight_xywh(predicted), tight_xywh(labelled), predicted.scores, labelled.crowd)
    headline, headline_iou, masks = boxes, LOOSE_IOU, None
    if None not in (*predicted.masks, *labelled.masks):
        predicted_rles, labelled_rles = rles_of(predicted), rles_of(labelled)
        headline, headline_iou = _Matcher(predicted_rles, labelled_rles, predicted.scores, labelled.crowd), STRICT_IOU
        masks = headline.to_record() | _count_pixels(predicted_rles, labelled_rles, labelled)
    return {
        "failed": failed,
        "scores": predicted.scores.tolist(),
        "labelled": int((~labelled.crowd).sum()),
        "box_only_labels": labelled.masks.count(None),
        "boxes": boxes.to_record(),
        "masks": masks,
        "headline_iou": headline_iou,
        "verdicts": [VERDICTS[outcome] for outcome in headline.outcomes[IOUS.index(headline_iou)]],
        "label_verdicts": headline.label_verdicts(headline_iou),
    }


class _Matcher(COCOeval):
    """pycocotools' greedy matching of one photo's boxes or RLEs, without the data set and the printing around it."""

    def __init__(self, predicted: Any, labelled: Any, scores: np.ndarray, crowd: np.ndarray) -> None:
        super().__init__(iouType="bbox")
        self.crowd = crowd
        self.overlaps = np.zeros((len(scores), len(crowd)))
        self.partners = np.full((len(IOUS), len(scores)), -1)
        if self.overlaps.size:
            self.overlaps = np.asarray(coco_mask.iou(predicted, labelled, crowd.tolist()))
            self._find_partners(scores)
        self.outcomes = np.append(np.where(crowd, IGNORED, HIT), FALSE_ALARM)[self.partners]

    def _find_partners(self, scores: np.ndarray) -> None:
        # COCO reads an id of 0 as "no match", and wants the rows of overlaps in order of score.
        ranking = np.argsort(-scores, kind="stable")
        self._dts[0, 0] = [{"id": row + 1, "score": score, "area": 0} for row, score in enumerate(scores.tolist())]
        self._gts[0, 0] = [
            {"id": row + 1, "iscrowd": is_crowd, "ignore": is_crowd, "area": 0}
            for row, is_crowd in enumerate(self.crowd.tolist())
        ]
        self.ious = {(0, 0): self.overlaps[ranking]}
        self.params.iouThrs = IOUS
        self.partners[:, ranking] = self.evaluateImg(0, 0, [0, np.inf], len(scores))["dtMatches"] - 1

    def label_verdicts(self, iou: float) -> list[str]:
        found = np.isin(np.arange(len(self.crowd)), self.partners[IOUS.index(iou)])
        return np.select([self.crowd, found], ["ignored", "found"], "missed").tolist()

    def to_record(self) -> dict[str, Any]:
        strict = IOUS.index(STRICT_IOU)
        hits = np.flatnonzero(self.outcomes[strict] == HIT)
        return {
            "outcomes": self.outcomes.tolist(),
            "hit_ious": self.overlaps[hits, self.partners[strict, hits]].tolist(),
        }


def tight_xywh(instances: Instances) -> np.ndarray:
    boxes = [mask.box if mask else box for mask, box in zip(instances.masks, instances.xyxy, strict=True)]
    xyxy = np.array(boxes, np.float64).reshape(-1, 4)
    return np.hstack([xyxy[:, :2], xyxy[:, 2:] - xyxy[:, :2]])


def rles_of(instances: Instances) -> list[Rle]:
    return [mask.to_coco(instances.size_wh) for mask in instances.masks if mask]


def _count_pixels(predicted_rles: list[Rle], labelled_rles: list[Rle], labelled: Instances) -> dict[str, int]:
    """The shared and the united area of the two foregrounds. Pixels that only a crowd covers count for neither."""

    def union(rles: Sequence[Rle]) -> Rle:
        return coco_mask.merge([Mask.empty().to_coco(labelled.size_wh), *rles])

    def area(rle: Rle) -> int:
        return int(coco_mask.area(rle))

    predicted = union(predicted_rles)
    objects = union([labelled_rles[row] for row in np.flatnonzero(~labelled.crowd)])
    with_crowds = union([objects, *(labelled_rles[row] for row in np.flatnonzero(labelled.crowd))])
    outside = area(union([predicted, with_crowds])) - area(with_crowds)
    return {
        "shared_pixels": area(coco_mask.merge([predicted, objects], intersect=True)),
        "united_pixels": area(objects) + outside,
    }
