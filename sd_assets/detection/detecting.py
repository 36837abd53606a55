"""Running a detector over a photo's views and merging what it finds."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sd_assets.conditioning.equations import condition
from sd_assets.conditioning.priors import Prior
from sd_assets.conditioning.views import Views
from sd_assets.detection.candidates import Candidates
from sd_assets.detection.features import FEATURE_COUNT, describe_candidates
from sd_assets.detection.overlaps import mask_containment, on_grid, shared_areas
from sd_assets.detection.prompts import place_points, prompt_weights
from sd_assets.detection.proposals import distinct_proposals, is_cut
from sd_assets.segmentation.embeddings import Embed
from sd_resources.flights.decoding import decode_views
from sd_resources.models.roles import Describer, Patches, Segmenter, TextDetector
from sd_resources.structures import Boxes, Photo, View

DETECTOR_FLOOR = 0.05
MERGE_GRID_SIDE = 384
"""Masks of different views are compared on a grid with this many cells across the smallest view."""


def proposed_candidates(
    photo: Photo,
    views: Views,
    prior: Prior | None,
    describer: Describer | None,
    embed: Embed,
    segmenter: Segmenter,
    points: int,
) -> Candidates:
    """SAM as the detector: its masks for points spread over the prior."""

    def propose(view: View, patches: Patches | None) -> Boxes:
        weights = prompt_weights(view, prior, patches)
        proposals = segmenter.propose(embed(view=view).values, view.size_wh, place_points(view, weights, points))
        return distinct_proposals(proposals.shifted(*view[:2]), view, weights > 0)

    return _gather(photo, views, describer, propose)


def detected_candidates(
    photo: Photo,
    views: Views,
    prior: Prior | None,
    describer: Describer | None,
    detector: TextDetector,
    prompt: str,
    embed: Embed | None = None,
    segmenter: Segmenter | None = None,
) -> Candidates:
    """Equation 12 or 19. With a segmenter, boxes get their masks at once, for the learned ranking."""
    sizes = [detector.input_size(view.size_wh) for view in views.views]
    crops = dict(zip(views.views, decode_views(photo, views.views, sizes), strict=True))

    def detect(view: View, patches: Patches | None) -> Boxes:
        rgb = crops[view]
        shown = condition(rgb, prior.coverage(view, (rgb.shape[1], rgb.shape[0]))) if prior else rgb
        boxes = detector.detect(shown, view.size_wh, prompt, DETECTOR_FLOOR)
        if segmenter and embed:
            masks = segmenter.segment_boxes(embed(view=view).values, view.size_wh, boxes.xyxy)
            boxes = replace(boxes, masks=tuple(masks))
        return boxes.shifted(*view[:2])

    return _gather(photo, views, describer, detect)


def _gather(
    photo: Photo, views: Views, describer: Describer | None, find: Callable[[View, Patches | None], Boxes]
) -> Candidates:
    crops = (
        decode_views(photo, views.views, [describer.input_size(view.size_wh) for view in views.views])
        if describer
        else []
    )
    found: list[Boxes] = []
    features: list[np.ndarray] = []
    for row, view in enumerate(views.views):
        patches = describer.describe(crops[row]) if describer else None
        boxes = find(view, patches)
        found.append(boxes[~is_cut(boxes.xyxy, view, views.views)])
        if patches:
            features += describe_candidates(found[-1], view, crops[row], patches)

    boxes = Boxes.merge(found)
    table = np.array(features, np.float16).reshape(-1, FEATURE_COUNT) if describer else None
    return Candidates(boxes, table, _containment(photo, views, boxes))


def _containment(photo: Photo, views: Views, boxes: Boxes) -> np.ndarray | None:
    if not boxes.masks:
        return None
    sides = [max(view.size_wh) for view in views.views]
    scale = MERGE_GRID_SIDE / max(min(sides), max(sides) / 4)
    masks = [on_grid(mask, View.whole(photo.size_wh), scale) for mask in boxes.masks]
    return mask_containment(shared_areas(masks)).astype(np.float16)
