"""What the pipeline asks of each kind of model. Arrays go in and out, and every method may be called from threads.

`rgb` is an upright (H, W, 3) uint8 picture, which may be a reduced copy of a photo or view. `size_wh` is that photo's
or view's full size, and the space in which prompts and results lie.
"""

from typing import NamedTuple, Protocol

import numpy as np

from sd_resources.structures import Boxes, Size, SoftMask


class Model(Protocol):
    def input_size(self, size_wh: Size) -> Size:
        """The size to which the model resizes such a picture, so that no more than that need be decoded."""


class SaliencyModel(Model, Protocol):
    def saliency(self, rgb: np.ndarray) -> np.ndarray:
        """(h, w) float32 in 0..1, at the model's resolution, stretched over the whole picture."""


class DepthModel(Model, Protocol):
    def depth(self, rgb: np.ndarray) -> np.ndarray:
        """(h, w) float32 on any scale, larger where nearer, stretched over the whole picture."""


class TextDetector(Model, Protocol):
    def detect(self, rgb: np.ndarray, size_wh: Size, prompt: str, floor: float) -> Boxes:
        """Every match for the prompt that scores above `floor`."""


class Segmenter(Model, Protocol):
    def embed(self, rgb: np.ndarray, size_wh: Size) -> np.ndarray:
        """The encoder's output, (C, h, w) float16."""

    def segment_boxes(self, embedding: np.ndarray, size_wh: Size, xyxy: np.ndarray) -> list[SoftMask]:
        """For each of (N, 4) boxes, the mask with the best predicted IoU."""

    def propose(self, embedding: np.ndarray, size_wh: Size, xy: np.ndarray) -> Boxes:
        """For each of (N, 2) points, its three masks, scored by their predicted IoU."""


class Patches(NamedTuple):
    """Float32 grids stretched over a picture: (h, w, C) `features`, and the (h, w) chance that a patch shows each."""

    features: np.ndarray
    tower: np.ndarray
    component: np.ndarray


class Describer(Model, Protocol):
    def describe(self, rgb: np.ndarray) -> Patches: ...
