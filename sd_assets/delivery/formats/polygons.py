"""Masks as polygons that follow the pixels' edges, so that COCO's rasteriser gives the same pixels back.

A polygon cannot have a hole, so holes and separate parts hang on the main outline by slits of no width.
"""

import cv2
import numpy as np

from sd_resources.structures import Mask


def part_polygons(mask: Mask) -> list[np.ndarray]:
    """An (N, 2) polygon in photo pixels for each connected part, with its holes."""
    # OpenCV traces the centres of border pixels. At twice the size, each of those is nearest to one true corner.
    doubled = cv2.resize(mask.crop().astype(np.uint8), None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    contours, hierarchy = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    parts: dict[int, list[np.ndarray]] = {}
    for index, (contour, parent) in enumerate(zip(contours, hierarchy[0, :, 3], strict=True)):
        corners = (contour[:, 0] + 1) // 2 + mask.box[:2]
        is_new = (corners != np.roll(corners, 1, axis=0)).any(axis=1)
        parts.setdefault(index if parent < 0 else parent, []).append(corners[is_new])
    return [_join(rings) for rings in parts.values()]


def single_polygon(mask: Mask) -> np.ndarray:
    """One (N, 2) polygon for the whole mask."""
    return _join(part_polygons(mask))


def _join(rings: list[np.ndarray]) -> np.ndarray:
    """Walks the longest ring, with a detour around each other one from the corner that is nearest to it."""
    from scipy.spatial import KDTree

    main, *others = sorted(rings, key=len, reverse=True)
    if not others:
        return main
    tree = KDTree(main)
    places, detours = [], []
    for ring in others:
        distances, nearest = tree.query(ring)
        entry = distances.argmin()
        detour = np.concatenate([main[[nearest[entry]]], ring[entry:], ring[: entry + 1]])
        places += [nearest[entry]] * len(detour)
        detours.append(detour)
    order = np.argsort([*places, *range(len(main))], kind="stable")
    return np.concatenate([*detours, main])[order]
