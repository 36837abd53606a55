"""Our prior: like the paper's, but depth only mends the tower's outline, and every mast stays."""

from dataclasses import replace

import cv2
import numpy as np

from sd_assets.conditioning import equations
from sd_assets.conditioning.maps import PhotoMap
from sd_assets.conditioning.priors import Prior
from sd_resources.structures import Mask, Photo
from sd_resources.structures.photo import fit_within

GRID_SIDE = 512
REACH = 1 / 64
"""How far from the salient pixels, as a share of the photo's longer side, depth may add to the prior."""
SURE = 0.7
"""How far above the threshold, as a share of the room there is, saliency counts as evidence of a mast."""
LEAST_EVIDENCE = 1e-4
"""A mast needs this share of the photo as evidence, and `RIVAL_SHARE` of the strongest mast's."""
RIVAL_SHARE = 0.04


def tower_prior(
    photo: Photo,
    saliency: PhotoMap,
    saliency_threshold: float,
    depth: PhotoMap | None = None,
    depth_threshold: float = 0,
) -> Prior:
    """Empty when nothing in the photo is surely a tower."""
    grid_wh = fit_within(photo.size_wh, GRID_SIDE)
    values = saliency.resized(grid_wh)
    sure = values >= saliency_threshold + SURE * min(saliency_threshold, 1 - saliency_threshold)
    mask = keep_masts(equations.salient(values, saliency_threshold), sure)
    if depth is not None:
        beside = grow(mask, REACH)
        mask = equations.fuse(mask, equations.near(depth.resized(grid_wh), depth_threshold) & beside)
    return Prior(Mask.from_crop(mask), grid_wh, photo.size_wh)


def keep_masts(mask: np.ndarray, sure: np.ndarray) -> np.ndarray:
    """In place of equation 10: every group of nearby pixels that holds enough sure ones, not only the largest."""
    count, groups = cv2.connectedComponents(grow(mask, REACH / 2).view(np.uint8))
    evidence = np.bincount(groups[sure & mask], minlength=count)
    return mask & (evidence >= max(LEAST_EVIDENCE * mask.size, RIVAL_SHARE * evidence.max()))[groups]


def grown(prior: Prior) -> Prior:
    return replace(prior, mask=Mask.from_crop(grow(prior.mask.to_dense(prior.grid_wh), REACH)))


def grow(mask: np.ndarray, reach: float) -> np.ndarray:
    side = 2 * round(reach * max(mask.shape)) + 1
    return cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)
