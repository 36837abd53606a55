"""Equation 17: a full-resolution mask for each box that was kept."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from sd_assets.conditioning.views import Views
from sd_assets.detection.candidates import Candidates
from sd_assets.detection.refinement import Refined
from sd_assets.segmentation.embeddings import Embed
from sd_resources.models.roles import Segmenter
from sd_resources.structures import Instances, Mask, Photo, SoftMask, View

LARGEST_PINHOLE = 0.02
"""As a share of its mask."""


def upsample_masks(photo: Photo, candidates: Candidates, refined: Refined, mend: bool) -> Instances:
    """For candidates that came with masks."""
    soft_masks = candidates.boxes[refined.kept].masks or ()
    hard = [(without_pinholes(mask) if mend else mask).harden(photo.size_wh) for mask in soft_masks]
    return _instances(photo, refined, hard)


def without_pinholes(mask: SoftMask) -> SoftMask:
    """A mask from a single point has specks missing on stains and screws. A larger hole is something in front."""
    outside = np.pad(mask.values <= 0, 1, constant_values=True)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(outside.view(np.uint8), connectivity=4)
    is_pinhole = stats[:, cv2.CC_STAT_AREA] < LARGEST_PINHOLE * (mask.values > 0).sum()
    is_pinhole[pieces[0, 0]] = False
    return replace(mask, values=np.where(is_pinhole[pieces[1:-1, 1:-1]], np.abs(mask.values), mask.values))


def segment_boxes(photo: Photo, views: Views, refined: Refined, segment: Callable[..., Mask]) -> Instances:
    """For candidates that are only boxes. `segment` takes `view` and `xyxy`."""
    boxes = refined.xyxy[refined.kept]
    return _instances(photo, refined, [segment(view=best_view(views, xyxy), xyxy=xyxy) for xyxy in boxes])


def segment_box(photo: Photo, view: View, xyxy: np.ndarray, embed: Embed, segmenter: Segmenter) -> Mask:
    prompt = xyxy - np.tile(view[:2], 2).astype(np.float32)
    [mask] = segmenter.segment_boxes(embed(view=view).values, view.size_wh, prompt[None])
    return mask.shifted(view.x0, view.y0).harden(photo.size_wh)


def best_view(views: Views, xyxy: np.ndarray) -> View:
    """The smallest view that holds the box whole, or else the one that it overhangs least."""

    def fit(view: View) -> tuple[float, int]:
        overhang = np.concatenate([view[:2] - xyxy[:2], xyxy[2:] - view[2:]]).clip(0).sum()
        return float(overhang), max(view.size_wh)

    return min(views.views, key=fit)


def _instances(photo: Photo, refined: Refined, masks: list[Mask]) -> Instances:
    classes = [refined.classes[row] for row in refined.kept]
    instances = Instances.from_masks(photo.size_wh, masks, refined.scores[refined.kept], classes)
    return instances[np.array([mask.area > 0 for mask in masks], bool)]
