"""DINOv2's patch features, as a description of what is where and as saliency."""

from pathlib import Path

import cv2
import numpy as np
import torch
from transformers import Dinov2Model

from sd_resources.models.pretrained import load_model
from sd_resources.models.runtime import Network
from sd_resources.structures import Size

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32) * 255
IMAGENET_STD = np.array([0.229, 0.224, 0.225], np.float32) * 255


class Dinov2Describer:
    PATCH_COUNT = 2304

    def __init__(self, path: Path, precision: str) -> None:
        model = load_model(Dinov2Model, path)
        self._patch = model.config.patch_size
        self._network = Network(model, precision, lambda model, pixels: (model(pixels).last_hidden_state,))

    def input_size(self, size_wh: Size) -> Size:
        """The same number of patches whatever the picture's shape."""
        columns = min(max(round((self.PATCH_COUNT * size_wh[0] / size_wh[1]) ** 0.5), 2), self.PATCH_COUNT // 2)
        return columns * self._patch, round(self.PATCH_COUNT / columns) * self._patch

    def patch_features(self, rgb: np.ndarray) -> np.ndarray:
        width, height = self.input_size((rgb.shape[1], rgb.shape[0]))
        resized = cv2.resize(
            rgb, (width, height), interpolation=cv2.INTER_AREA if width < rgb.shape[1] else cv2.INTER_CUBIC
        )
        pixels = torch.from_numpy((resized - IMAGENET_MEAN) / IMAGENET_STD).permute(2, 0, 1)[None]
        return self._network(pixels)[0][0, 1:].numpy().reshape(height // self._patch, width // self._patch, -1)


class Dinov2Saliency(Dinov2Describer):
    def saliency(self, rgb: np.ndarray) -> np.ndarray:
        features = self.patch_features(rgb)
        features /= np.linalg.norm(features, axis=2, keepdims=True)
        border = features[:, [0, -1]].reshape(-1, features.shape[2])
        distance = 1 - (features @ border.T).max(axis=2)
        return distance / distance.max()
