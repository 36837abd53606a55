"""Rendered photos of bright wires and a dark mast over blotchy ground."""

import cv2
import numpy as np

CABLE, TOWER = 1, 2


def render_wires(seed, size_wh=(96, 64)):
    """The photo, and its map of classes."""
    random, (width, height) = np.random.default_rng(seed), size_wh
    rgb = cv2.resize(random.integers(70, 150, (8, 8, 3), dtype=np.uint8), size_wh)
    labels, left = np.zeros((height, width), np.uint8), random.integers(width - 16)
    labels[height // 4 :, left : left + 16] = TOWER
    for start, end in random.integers(height, size=(2, 2)).tolist():
        cv2.line(labels, (0, start), (width, end), CABLE, 3)
    rgb[labels == CABLE], rgb[labels == TOWER] = 235, 20
    return rgb, labels


def write_wires(folder, count=10, size_wh=(96, 64)):
    for part in ("images", "masks"):
        (folder / part).mkdir(parents=True)
    for number in range(count):
        for part, pixels in zip(("images", "masks"), render_wires(number, size_wh), strict=True):
            cv2.imwrite(str(folder / part / f"frame{number}.png"), pixels)
    return folder
