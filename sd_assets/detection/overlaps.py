"""How candidates' masks lie on one another, measured on a coarse grid."""

from collections.abc import Sequence

import cv2
import numpy as np
from pycocotools import mask as coco_mask

from sd_resources.structures import Mask, Size, SoftMask, View


def grid_size(view: View, scale: float) -> Size:
    width, height = view.size_wh
    return max(round(width * scale), 1), max(round(height * scale), 1)


def on_grid(mask: SoftMask, view: View, scale: float) -> Mask:
    """The mask in a picture of the view that has `scale` pixels per photo pixel."""
    x0, y0, x1, y1 = np.rint((np.array(mask.frame) - np.tile(view[:2], 2)) * scale).astype(int).tolist()
    inside = cv2.resize(mask.values.astype(np.float32), (max(x1 - x0, 1), max(y1 - y0, 1))) > 0
    width, height = grid_size(view, scale)
    cut_x, cut_y = max(-x0, 0), max(-y0, 0)
    return Mask.from_crop(inside[cut_y : max(height - y0, 0), cut_x : max(width - x0, 0)], (x0 + cut_x, y0 + cut_y))


def shared_areas(masks: Sequence[Mask]) -> np.ndarray:
    """(N, N) pixels that each pair shares, with the masks' own areas on the diagonal."""
    if not masks:
        return np.zeros((0, 0))
    width, height = np.max([mask.box[2:] for mask in masks], axis=0).clip(1).tolist()
    rles = [mask.to_coco((width, height)) for mask in masks]
    # Against a crowd, COCO divides the intersection by the first mask's area.
    return coco_mask.iou(rles, rles, [True] * len(rles)) * np.array([mask.area for mask in masks])[:, None]


def mask_iou(shared: np.ndarray) -> np.ndarray:
    areas = shared.diagonal()
    return shared / np.maximum(areas[:, None] + areas - shared, 1)


def mask_containment(shared: np.ndarray) -> np.ndarray:
    """Equation 13 on masks: the share of mask i that lies in mask j."""
    return shared / np.maximum(shared.diagonal(), 1)[:, None]
