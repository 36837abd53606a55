"""A small copy of each photo, so that pictures of results never decode a full photo twice."""

from dataclasses import dataclass

import cv2
import numpy as np

from sd_assets.delivery.pictures import to_jpeg
from sd_resources.flights.decoding import decode
from sd_resources.store.recipes import Recipe
from sd_resources.structures import Photo
from sd_resources.structures.photo import fit_within
from sd_resources.structures.records import PlainRecord

PREVIEW_SIDE = 1600


@dataclass(frozen=True)
class Preview(PlainRecord):
    """`jpeg` holds the bytes of a JPEG file without metadata, as uint8."""

    jpeg: np.ndarray

    def rgb(self) -> np.ndarray:
        return cv2.imdecode(self.jpeg, cv2.IMREAD_COLOR_RGB)


def make_preview(photo: Photo) -> Preview:
    size_wh = fit_within(photo.size_wh, PREVIEW_SIDE)
    rgb = cv2.resize(decode(photo, size_wh), size_wh, interpolation=cv2.INTER_AREA)
    return Preview(np.frombuffer(to_jpeg(rgb), np.uint8))


PREVIEW = Recipe("previews", make_preview)
