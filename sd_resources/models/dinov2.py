"""DINOv2's patch features, and a linear probe on them that tells ground, steelwork and components apart."""

from pathlib import Path

import cv2
import numpy as np
import torch
from scipy.special import softmax
from transformers import Dinov2Model

from sd_resources.errors import ModelError
from sd_resources.models.fitted import load_fitted
from sd_resources.models.pretrained import load_model
from sd_resources.models.roles import Patches
from sd_resources.models.runtime import Network
from sd_resources.structures import Size

PATCH_COUNT = 2304
FEATURE_COUNT = 384
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Dinov2:
    def __init__(self, path: Path, precision: str) -> None:
        model = load_model(Dinov2Model, path)
        if model.config.hidden_size != FEATURE_COUNT:
            raise ModelError(f"{path} is not facebook/dinov2-small, whose features the tower probe was fitted on")
        self._patch = model.config.patch_size
        self._network = Network(model, precision, lambda model, pixels: (model(pixels).last_hidden_state,))

    def input_size(self, size_wh: Size) -> Size:
        """The same number of patches whatever the picture's shape."""
        columns = min(max(round((PATCH_COUNT * size_wh[0] / size_wh[1]) ** 0.5), 2), PATCH_COUNT // 2)
        return columns * self._patch, round(PATCH_COUNT / columns) * self._patch

    def patch_features(self, rgb: np.ndarray) -> np.ndarray:
        width, height = self.input_size((rgb.shape[1], rgb.shape[0]))
        interpolation = cv2.INTER_AREA if width < rgb.shape[1] else cv2.INTER_CUBIC
        resized = cv2.resize(rgb, (width, height), interpolation=interpolation)
        pixels = torch.from_numpy((resized - IMAGENET_MEAN) / IMAGENET_STD).permute(2, 0, 1)[None]
        return self._network(pixels)[0][0, 1:].numpy().reshape(height // self._patch, width // self._patch, -1)

    def describe(self, rgb: np.ndarray) -> Patches:
        features, probe = self.patch_features(rgb), load_fitted("probe")
        ground, _, component = np.moveaxis(softmax(features @ probe["weights"] + probe["bias"], axis=2), 2, 0)
        return Patches(features, 1 - ground, component)

    def saliency(self, rgb: np.ndarray) -> np.ndarray:
        return self.describe(rgb).tower
