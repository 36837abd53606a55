"""Equations 5 to 11 of the paper. Masks are boolean (H, W) arrays."""

import cv2
import numpy as np


def salient(saliency: np.ndarray, threshold: float) -> np.ndarray:
    """Equation 5."""
    return saliency >= threshold


def to_depth_scale(depth: np.ndarray, farthest: float, nearest: float) -> np.ndarray:
    """Equation 6, on the scale of the thresholds: 0 for the photo's farthest pixel and 255 for its nearest."""
    return (depth - farthest) * (255 / (nearest - farthest)) if nearest > farthest else np.zeros_like(depth)


def near(depth: np.ndarray, threshold: float) -> np.ndarray:
    """Equation 7."""
    return depth >= threshold


def fuse(salient_mask: np.ndarray, near_mask: np.ndarray) -> np.ndarray:
    """Equation 8."""
    return salient_mask | near_mask


def close_and_open(mask: np.ndarray) -> np.ndarray:
    """Equation 9."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    return cv2.morphologyEx(closed, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8)).view(bool)


def largest_component(mask: np.ndarray) -> np.ndarray:
    """Equation 10."""
    count, labels = cv2.connectedComponents(mask.view(np.uint8), connectivity=8)
    if count <= 2:
        return mask
    # Adding up runs of one label takes a tenth of the time that OpenCV's statistics do.
    flat = labels.ravel()
    ends = np.append(np.flatnonzero(flat[1:] != flat[:-1]), flat.size - 1)
    return labels == 1 + int(np.bincount(flat[ends], np.diff(ends, prepend=-1))[1:].argmax())


def condition(rgb: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """Equation 11. On a reduced picture, `mask` is the share of each pixel that is foreground."""
    return np.rint(rgb * mask[..., None].astype(np.float32)).astype(np.uint8)
