"""Saliency and depth, kept at the model's resolution and stretched over the photo only when needed."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from sd_assets.conditioning.equations import to_depth_scale
from sd_resources.flights.decoding import decode
from sd_resources.models.roles import DepthModel, SaliencyModel
from sd_resources.structures import Photo, Size
from sd_resources.structures.bilinear import bilinear_weights
from sd_resources.structures.records import PlainRecord

STRIP_ROWS = 64


@dataclass(frozen=True)
class PhotoMap(PlainRecord):
    """`values` is (h, w) float16: saliency in 0..1, or depth in 0..255."""

    values: np.ndarray

    def resized(self, size_wh: Size) -> np.ndarray:
        return cv2.resize(self.values.astype(np.float32), size_wh, interpolation=cv2.INTER_LINEAR)

    def where(self, test: Callable[[np.ndarray, float], np.ndarray], threshold: float, size_wh: Size) -> np.ndarray:
        """`test(self.resized(size_wh), threshold)`, a strip at a time: whole, the map is 230 MB at 57 MP."""
        (width, height), cells = size_wh, len(self.values)
        widened, mask = self.resized((width, cells)), np.empty((height, width), bool)
        weights = bilinear_weights(np.arange(height), cells, 0, height)
        for top in range(0, height, STRIP_ROWS):
            mask[top : top + STRIP_ROWS] = test(weights[top : top + STRIP_ROWS] @ widened, threshold)
        return mask


def predict_saliency(photo: Photo, model: SaliencyModel) -> PhotoMap:
    return PhotoMap(model.saliency(decode(photo, model.input_size(photo.size_wh))).astype(np.float16))


def predict_depth(photo: Photo, model: DepthModel) -> PhotoMap:
    depth = model.depth(decode(photo, model.input_size(photo.size_wh)))
    return PhotoMap(to_depth_scale(depth, *upsampled_range(depth, photo.size_wh)).astype(np.float16))


def upsampled_range(values: np.ndarray, size_wh: Size) -> tuple[float, float]:
    """The least and greatest value after bilinear upsampling. Both lie in pixels beside a cell's centre."""

    def beside_centres(cells: int, pixels: int) -> np.ndarray:
        centres = (np.arange(cells) + 0.5) * pixels / cells - 0.5
        return np.union1d(np.floor(centres), np.ceil(centres)).clip(0, pixels - 1)

    rows, columns = (
        bilinear_weights(beside_centres(cells, pixels), cells, 0, pixels)
        for cells, pixels in zip(values.shape, size_wh[::-1], strict=True)
    )
    samples = columns @ (rows @ values).T
    return float(samples.min()), float(samples.max())
