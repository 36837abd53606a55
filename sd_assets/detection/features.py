"""What the ranker knows of a candidate: measured traits, and DINOv2's features pooled over its mask."""

from collections.abc import Sequence

import cv2
import numpy as np

from sd_assets.detection.overlaps import grid_size, on_grid
from sd_resources.models.roles import Patches
from sd_resources.structures import Boxes, Mask, View

TRAIT_COUNT = 24
FEATURE_COUNT = TRAIT_COUNT + 384
PICTURE_SIDE = 672
RIM = 5
"""The width in pixels of the band around a mask with which its inside is compared."""


def describe_candidates(boxes: Boxes, view: View, rgb: np.ndarray, patches: Patches) -> list[np.ndarray]:
    """A feature vector for each of one view's masks."""
    scale = PICTURE_SIDE / max(view.size_wh)
    size_wh = grid_size(view, scale)
    layers = _layers(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), patches)
    features = []
    for soft, score in zip(boxes.masks or (), boxes.scores, strict=True):
        mask = on_grid(soft, view, scale)
        mask = mask if mask.area else Mask.from_crop(np.ones((1, 1), bool))
        firmness = [(soft.values > level).sum() / max((soft.values > 0).sum(), 1) for level in (1, 3)]
        features.append(
            np.concatenate([[score], firmness, _shape(mask), _surface(mask, layers), _pool(mask, size_wh, patches)])
        )
    return features


def _layers(rgb: np.ndarray, patches: Patches) -> np.ndarray:
    """(H, W, 5): brightness, colourfulness, edge strength, and the chances of tower and of component."""
    lab = cv2.cvtColor(rgb, cv2.COLOR_RGB2LAB).astype(np.float32) / 255
    grey = np.ascontiguousarray(lab[..., 0])
    edges = cv2.magnitude(*(cv2.Sobel(grey, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))) / 4
    chroma = np.hypot(lab[..., 1] - 0.5, lab[..., 2] - 0.5)
    return np.dstack([grey, chroma, edges, *(cv2.resize(grid, grey.shape[::-1]) for grid in patches[1:])])


def _shape(mask: Mask) -> list[float]:
    pixels = np.ascontiguousarray(mask.crop()).view(np.uint8)
    contours, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    # Corners of the pixels rather than their centres, so that a thin mask fills its own outline.
    corners = (np.concatenate(contours) + np.array([[0, 0], [0, 1], [1, 0], [1, 1]])).reshape(-1, 2)
    hull = cv2.convexHull(corners.astype(np.int32))
    short, long = sorted(cv2.minAreaRect(hull)[1])
    outline = sum(cv2.arcLength(contour, True) + 4 for contour in contours)
    width, height = mask.box.size_wh
    return [
        np.log(short),
        np.log(long),
        np.log(long / short),
        np.log(height / width),
        mask.area / (short * long),
        mask.area / cv2.contourArea(hull),
        np.log(outline / cv2.arcLength(hull, True)),
        np.log(len(contours)),
    ]


def _surface(mask: Mask, layers: np.ndarray) -> np.ndarray:
    """The layers' means inside the mask, along its outline and just outside it, and how the inside varies."""
    x0, y0, x1, y1 = mask.box
    window = layers[max(y0 - RIM, 0) : y1 + RIM, max(x0 - RIM, 0) : x1 + RIM]
    inside = np.zeros(window.shape[:2], np.uint8)
    inside[min(y0, RIM) :, min(x0, RIM) :][: y1 - y0, : x1 - x0] = mask.crop()
    core = cv2.erode(inside, np.ones((3, 3), np.uint8))
    outline = cv2.dilate(inside, np.ones((3, 3), np.uint8)) - core
    outside = cv2.dilate(inside, np.ones((2 * RIM + 1,) * 2, np.uint8)) - inside
    within, along, beyond = (window[(part if part.any() else inside).view(bool)] for part in (core, outline, outside))
    return np.concatenate([within.mean(0), within[:, [0, 4]].std(0), along[:, 2:3].mean(0), beyond.mean(0)])


def _pool(mask: Mask, size_wh: Sequence[int], patches: Patches) -> np.ndarray:
    """The mean of the patches' features, each weighted by how much of it the mask covers."""
    rows, columns, _ = patches.features.shape
    y, x = np.nonzero(mask.crop())
    cells = (y + mask.box.y0) * rows // size_wh[1] * columns + (x + mask.box.x0) * columns // size_wh[0]
    covered, counts = np.unique(cells, return_counts=True)
    return counts.astype(np.float32) @ patches.features.reshape(rows * columns, -1)[covered] / len(cells)
