"""A photo's wires and towers at full resolution."""

from typing import Protocol

import cv2
import numpy as np

from sd_resources.flights.decoding import decode
from sd_resources.models.lines.card import Card, Scaling
from sd_resources.models.lines.tiles import CERTAIN
from sd_resources.settings import ModelChoice
from sd_resources.settings.lines import LineSettings
from sd_resources.store.recipes import Model, Recipe
from sd_resources.structures import Instances, Mask, Photo, Size


class LineModel(Protocol):
    card: Card

    def chances(self, rgb: np.ndarray, size_wh: Size, tile: int) -> np.ndarray:
        """(1 + classes, h, w) uint16 out of `CERTAIN`, of the picture resized to `size_wh`."""


def masks_recipe(settings: LineSettings) -> Recipe:
    """`settings.model` is a path."""
    model = Model("lines", ModelChoice(kind="lines", weights=settings.model, precision=settings.precision))
    return Recipe("line_masks", find_lines, {"model": model, "tile": settings.tile, "scale": settings.scale})


def find_lines(photo: Photo, model: LineModel, tile: int, scale: float) -> Instances:
    """One instance per class that is seen, scored by its mean chance."""
    size_wh = (Scaling(side=1, scale=scale) if scale else model.card.scaling).working_size(photo.size_wh)
    winners, chances = _winners(model.chances(decode(photo, size_wh), size_wh, tile), photo.size_wh)
    masks, scores, classes = [], [], []
    for place, name in enumerate(model.card.classes, 1):
        if (inside := winners == place).any():
            masks.append(Mask.from_crop(inside))
            scores.append(min(cv2.mean(chances, inside.view(np.uint8))[0] / CERTAIN, 1))
            classes.append(name)
    return Instances.from_masks(photo.size_wh, masks, np.array(scores), classes)


def _winners(chances: np.ndarray, size_wh: Size) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's likeliest class and its chance. Chances are stretched, not masks, so that edges stay smooth."""
    winners, best = np.zeros(size_wh[::-1], np.uint8), np.zeros(size_wh[::-1], np.uint16)
    for place, each in enumerate(chances):
        stretched = cv2.resize(each, size_wh, interpolation=cv2.INTER_LINEAR)
        np.putmask(winners, stretched > best, place)
        np.maximum(best, stretched, out=best)
    return winners, best
