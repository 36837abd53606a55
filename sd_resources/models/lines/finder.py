"""A trained model at work: the chance of each class, and the tower's as saliency."""

from pathlib import Path

import cv2
import numpy as np
import torch

from sd_resources.models.lines.card import TOWER, read_card
from sd_resources.models.lines.networks import LineNetwork, load_network
from sd_resources.models.lines.tiles import CERTAIN, tiled_chances
from sd_resources.models.runtime import Network
from sd_resources.structures import Size
from sd_resources.structures.photo import fit_within

SALIENCY_SIDE = 1024


def serve(network: LineNetwork, precision: str) -> Network:
    return Network(network, precision, lambda network, rgb: (network(rgb).float().softmax(1),))


class LineFinder:
    def __init__(self, path: Path, precision: str) -> None:
        self.card = read_card(path)
        self._network = serve(load_network(path), precision)

    def chances(self, rgb: np.ndarray, size_wh: Size, tile: int) -> np.ndarray:
        def predict(piece: np.ndarray) -> np.ndarray:
            return self._network(torch.from_numpy(piece)[None])[0][0].numpy()

        working = cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA)
        return tiled_chances(working, tile, 1 + len(self.card.classes), predict)

    def input_size(self, size_wh: Size) -> Size:
        return fit_within(self.card.scaling.working_size(size_wh), SALIENCY_SIDE)

    def saliency(self, rgb: np.ndarray) -> np.ndarray:
        chances = self.chances(rgb, self.input_size((rgb.shape[1], rgb.shape[0])), SALIENCY_SIDE)
        return (chances[1 + self.card.classes.index(TOWER)] / CERTAIN).clip(0, 1).astype(np.float32)
