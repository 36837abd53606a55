"""From all that SAM or a detector finds in a view to a shorter list with nothing cut and nothing twice."""

import numpy as np

from sd_assets.detection.overlaps import mask_iou, on_grid, shared_areas
from sd_resources.structures import Boxes, View

LEAST_PREDICTED_IOU = 0.7
LEAST_CELLS = 8
SAME_MASK_IOU = 0.85
GRID_SIDE = 256
EDGE = 0.01


def distinct_proposals(proposals: Boxes, view: View) -> Boxes:
    """Of masks that are nearly the same, the one that SAM trusts most. `proposals` lie in the photo's pixels."""
    proposals = proposals[proposals.scores >= LEAST_PREDICTED_IOU]
    masks = [on_grid(mask, view, GRID_SIDE / max(view.size_wh)) for mask in proposals.masks or ()]
    same = mask_iou(shared_areas(masks)) > SAME_MASK_IOU
    kept: list[int] = []
    for row in np.argsort(-proposals.scores, kind="stable").tolist():
        if masks[row].area >= LEAST_CELLS and not same[row, kept].any():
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
