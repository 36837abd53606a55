"""Masks at a model's resolution, which are upsampled only where they are."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import cv2
import numpy as np

from sd_resources.structures.bilinear import bilinear_weights
from sd_resources.structures.masks import Mask
from sd_resources.structures.photo import Size

STRIP_ROWS = 512


@dataclass(frozen=True, eq=False)
class SoftMask:
    """An (h, w) patch of `values`, positive inside the object, that is stretched over the rectangle `frame` (xyxy)."""

    values: np.ndarray
    frame: tuple[float, float, float, float]

    @classmethod
    def from_map(cls, values: np.ndarray, size_wh: tuple[float, float]) -> Self:
        """From a map that is stretched over `size_wh` pixels. Keeps the positive cells and a rim of one."""
        height, width = values.shape
        x, y, inside_width, inside_height = cv2.boundingRect((values > 0).astype(np.uint8))
        x0, y0 = max(x - 1, 0), max(y - 1, 0)
        x1, y1 = min(x + inside_width + 1, width), min(y + inside_height + 1, height)
        cell_x, cell_y = size_wh[0] / width, size_wh[1] / height
        return cls(values[y0:y1, x0:x1].copy(), (x0 * cell_x, y0 * cell_y, x1 * cell_x, y1 * cell_y))

    @property
    def xyxy(self) -> tuple[float, float, float, float]:
        """The box of the positive cells."""
        x, y, width, height = cv2.boundingRect((self.values > 0).astype(np.uint8))
        x0, y0, x1, y1 = self.frame
        cell_x, cell_y = (x1 - x0) / self.values.shape[1], (y1 - y0) / self.values.shape[0]
        return x0 + x * cell_x, y0 + y * cell_y, x0 + (x + width) * cell_x, y0 + (y + height) * cell_y

    def shifted(self, dx: float, dy: float) -> Self:
        x0, y0, x1, y1 = self.frame
        return replace(self, frame=(x0 + dx, y0 + dy, x1 + dx, y1 + dy))

    def harden(self, size_wh: Size) -> Mask:
        """The mask in a photo of this size: what bilinear upsampling of the whole map and a cut at 0 would give."""
        x0, y0, x1, y1 = self.frame
        columns, rows = _pixels_within(x0, x1, size_wh[0]), _pixels_within(y0, y1, size_wh[1])
        if not (len(columns) and len(rows)):
            return Mask.empty()
        height, width = self.values.shape
        widened = np.ascontiguousarray((bilinear_weights(columns, width, x0, x1) @ self.values.T.astype(np.float32)).T)
        strips = np.array_split(rows, math.ceil(len(rows) / STRIP_ROWS))
        crop = np.concatenate([bilinear_weights(strip, height, y0, y1) @ widened > 0 for strip in strips])
        return Mask.from_crop(crop, (columns[0], rows[0]))


def _pixels_within(start: float, end: float, limit: int) -> np.ndarray:
    return np.arange(max(round(start), 0), min(round(end), limit))


def pack_soft_masks(masks: Sequence[SoftMask]) -> dict[str, np.ndarray]:
    """Flat arrays that hold any number of soft masks."""
    return {
        "patch_xyxy": np.array([mask.frame for mask in masks], np.float64).reshape(-1, 4),
        "patch_hw": np.array([mask.values.shape for mask in masks], np.int32).reshape(-1, 2),
        "patch_values": np.concatenate([np.zeros(0), *(mask.values.ravel() for mask in masks)]).astype(np.float16),
    }


def unpack_soft_masks(arrays: Mapping[str, Any]) -> tuple[SoftMask, ...]:
    shapes = arrays["patch_hw"]
    patches = np.split(arrays["patch_values"], np.cumsum(shapes.prod(axis=1)))[:-1]
    return tuple(
        SoftMask(patch.reshape(shape), tuple(frame))
        for patch, shape, frame in zip(patches, shapes, arrays["patch_xyxy"].tolist(), strict=True)
    )
