"""The prior: which pixels are the tower."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from sd_assets.conditioning import equations
from sd_assets.conditioning.maps import PhotoMap
from sd_resources.structures import Mask, Photo, Size, View
from sd_resources.structures.records import Record


@dataclass(frozen=True)
class Prior:
    """`mask` lies on a grid of `grid_wh` cells that is stretched over the photo's `size_wh` pixels."""

    mask: Mask
    grid_wh: Size
    size_wh: Size

    @property
    def xyxy(self) -> np.ndarray:
        return np.array(self.mask.box) * np.tile(np.divide(self.size_wh, self.grid_wh), 2)

    @property
    def share(self) -> float:
        """How much of the frame it covers."""
        return self.mask.area / (self.grid_wh[0] * self.grid_wh[1])

    def coverage(self, view: View, size_wh: Size) -> np.ndarray:
        """(H, W) float32: the share that is foreground of each pixel of the view, shown at this size."""
        scale = np.tile(np.divide(self.grid_wh, self.size_wh), 2)
        x0, y0, x1, y1 = np.rint(np.array(view) * scale).astype(int)
        window = self.mask.to_dense(self.grid_wh).view(np.uint8)[y0 : max(y1, y0 + 1), x0 : max(x1, x0 + 1)]
        return cv2.resize(window * np.uint8(255), size_wh, interpolation=cv2.INTER_AREA) / np.float32(255)

    def to_record(self) -> Record:
        return self.mask.to_record() | {"grid_wh": self.grid_wh, "size_wh": self.size_wh}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(Mask.from_record(record), tuple(record["grid_wh"]), tuple(record["size_wh"]))


def paper_prior(
    photo: Photo,
    saliency: PhotoMap,
    saliency_threshold: float,
    depth: PhotoMap | None = None,
    depth_threshold: float = 0,
) -> Prior:
    """Equations 5 to 10, in full-resolution pixels."""
    mask = saliency.where(equations.salient, saliency_threshold, photo.size_wh)
    if depth is not None:
        mask = equations.fuse(mask, depth.where(equations.near, depth_threshold, photo.size_wh))
    mask = equations.largest_component(equations.close_and_open(mask))
    return Prior(Mask.from_crop(mask), photo.size_wh, photo.size_wh)
