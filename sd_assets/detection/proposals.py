"""From all that SAM or a detector finds in a view to a shorter list with nothing cut and nothing twice."""

import cv2
import numpy as np

from sd_assets.detection.overlaps import grid_size, mask_iou, on_grid, shared_areas
from sd_resources.structures import Boxes, View

LEAST_PREDICTED_IOU = 0.7
LEAST_CELLS = 8
LEAST_SHARE_ON_TOWER = 0.3
SAME_MASK_IOU = 0.85
GRID_SIDE = 256
EDGE = 0.01


def distinct_proposals(proposals: Boxes, view: View, on_tower: np.ndarray) -> Boxes:
    """Those on the tower and, of masks that are nearly the same, the one that SAM trusts most.

    `proposals` lie in the photo's pixels, and the bool grid `on_tower` is stretched over the view.
    """
    proposals = proposals[proposals.scores >= LEAST_PREDICTED_IOU]
    scale = GRID_SIDE / max(view.size_wh)
    on_tower = cv2.resize(on_tower.astype(np.float32), grid_size(view, scale))
    masks = [on_grid(mask, view, scale) for mask in proposals.masks or ()]
    same = mask_iou(shared_areas(masks)) > SAME_MASK_IOU
    kept: list[int] = []
    for row in np.argsort(-proposals.scores, kind="stable").tolist():
        mask = masks[row]
        if mask.area < LEAST_CELLS or same[row, kept].any():
            continue
        if on_tower[mask.box.slices][mask.crop()].mean() >= LEAST_SHARE_ON_TOWER:
            kept.append(row)
    return proposals[np.array(kept, int)]


def is_cut(xyxy: np.ndarray, view: View, views: tuple[View, ...]) -> np.ndarray:
    """Which boxes touch an edge of their view beyond which a view that holds all of the box goes on."""
    outward = np.array([-1, -1, 1, 1])
    margin = EDGE * max(view.size_wh)
    touches = (np.array(view) - xyxy) * outward <= margin
    cut = np.zeros(len(xyxy), bool)
    for other in views:
        goes_on = (np.array(other) - view) * outward > margin
        holds = ((np.array(other) - xyxy) * outward >= -margin).all(axis=1)
        cut |= holds & (touches & goes_on).any(axis=1)
    return cut
