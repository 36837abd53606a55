"""Pictures of what a model's classes rest on."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from sd_assets.delivery.formats.results import read_pixels
from sd_assets.delivery.pictures import contact_sheet, to_jpeg
from sd_resources.models.lines.card import read_card
from sd_resources.structures import Photo
from sd_resources.structures.photo import fit_within

MAX_SIDE = 1024
"""Score-CAM runs the network once per channel and class, on the whole picture at once."""
PICTURE_SIDE = 960


def explain_photos(model: Path, photos: list[Photo]) -> Iterator[bytes]:
    """A JPEG per photo: the photo, and beside it a heat map per class."""
    from sd_resources.models.lines.heat_maps import heat_maps
    from sd_resources.models.lines.networks import load_network

    card, network = read_card(model), load_network(model)
    for photo in photos:
        size_wh = fit_within(card.scaling.working_size(photo.size_wh), MAX_SIDE)
        rgb, seen = (_resized(photo, size) for size in (fit_within(photo.size_wh, PICTURE_SIDE), size_wh))
        maps = dict(zip(card.classes, heat_maps(network, seen), strict=True))
        tiles = [rgb if heat is None else _glowing(rgb, heat) for heat in maps.values()]
        captions = [f"{name}: none found" if heat is None else name for name, heat in maps.items()]
        yield to_jpeg(contact_sheet([rgb, *tiles], [photo.name, *captions]))


def _resized(photo: Photo, size_wh: tuple[int, int]) -> np.ndarray:
    return cv2.resize(read_pixels(photo, size_wh), size_wh, interpolation=cv2.INTER_AREA)


def _glowing(rgb: np.ndarray, heat: np.ndarray) -> np.ndarray:
    levels = (255 * cv2.resize(heat, rgb.shape[1::-1])).astype(np.uint8)
    return cv2.addWeighted(rgb, 0.35, cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO)[..., ::-1].copy(), 0.65, 0)
