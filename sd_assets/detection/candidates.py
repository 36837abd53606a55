"""Every detection above a low floor, with what ranking and the rules need."""

from dataclasses import dataclass
from typing import Self

from sd_assets.conditioning.equations import condition
from sd_assets.conditioning.priors import Prior
from sd_assets.conditioning.views import Views
from sd_assets.detection.proposals import propose
from sd_assets.segmentation.embeddings import Embed
from sd_resources.flights.decoding import decode_views
from sd_resources.models.roles import Segmenter, TextDetector
from sd_resources.structures import Boxes, Photo
from sd_resources.structures.records import Record
from sd_resources.structures.soft_masks import pack_soft_masks, unpack_soft_masks

DETECTOR_FLOOR = 0.05


@dataclass(frozen=True)
class Candidates:
    boxes: Boxes

    def to_record(self) -> Record:
        masks = {} if self.boxes.masks is None else pack_soft_masks(self.boxes.masks)
        return {"xyxy": self.boxes.xyxy, "scores": self.boxes.scores, **masks}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        masks = unpack_soft_masks(record) if "patch_values" in record else None
        return cls(Boxes(record["xyxy"], record["scores"], masks))


def proposed_candidates(
    photo: Photo, views: Views, prior: Prior | None, embed: Embed, segmenter: Segmenter, points: int
) -> Candidates:
    found = [
        propose(segmenter, embed(view=view).values, view, prior, points).shifted(*view[:2]) for view in views.views
    ]
    return Candidates(Boxes.merge(found))


def detected_candidates(
    photo: Photo, views: Views, prior: Prior | None, detector: TextDetector, prompt: str
) -> Candidates:
    crops = decode_views(photo, views.views, [detector.input_size(view.size_wh) for view in views.views])
    found = []
    for view, rgb in zip(views.views, crops, strict=True):
        shown = condition(rgb, prior.coverage(view, rgb.shape[1::-1])) if prior else rgb
        found.append(detector.detect(shown, view.size_wh, prompt, DETECTOR_FLOOR).shifted(*view[:2]))
    return Candidates(Boxes.merge(found))
