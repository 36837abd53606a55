"""The one loader: upright RGB pixels, decoded no finer than the caller needs. Safe to call from threads."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image
from upath import UPath

from sd_resources.errors import PhotoError
from sd_resources.flights.camera import read_orientation
from sd_resources.flights.photos import as_photo_error, digest_of, open_image
from sd_resources.structures import Photo, Size, View

# OpenCV's flags named for grey set only the scale; those named for colour would ask for BGR as well.
JPEG_SCALES = {8: cv2.IMREAD_REDUCED_GRAYSCALE_8, 4: cv2.IMREAD_REDUCED_GRAYSCALE_4, 2: cv2.IMREAD_REDUCED_GRAYSCALE_2}
MIRRORED_X, MIRRORED_Y = (2, 3, 6, 7), (3, 4, 7, 8)


def decode(photo: Photo, size_wh: Size | None = None) -> np.ndarray:
    """(H, W, 3) uint8 over exactly the whole frame: full size, or a reduced copy that is at least `size_wh`."""
    return decode_views(photo, [View.whole(photo.size_wh)], [size_wh or photo.size_wh])[0]


def decode_views(photo: Photo, views: Sequence[View], sizes_wh: Sequence[Size]) -> list[np.ndarray]:
    """An (H, W, 3) uint8 crop over exactly each view, of at least its size unless the photo has fewer pixels there."""
    if not views:
        return []
    spare = min((np.divide(view.size_wh, size).min() for view, size in zip(views, sizes_wh, strict=True)))
    with as_photo_error():
        content = UPath(photo.url).read_bytes()
        if digest_of(content) != photo.digest:
            raise PhotoError("the file changed during the run: run the flight again")
        image = open_image(content)
        if image.format == "JPEG" and image.mode != "CMYK":
            scale = next((scale for scale in JPEG_SCALES if scale <= spare), 1)
            stored = _decode_jpeg(content, scale)
        else:
            scale, stored = 1, _to_rgb(image)
    orientation = read_orientation(image)
    pixels = _upright(stored, orientation)
    # A reduced JPEG's last row and column overhang the frame, and mirroring moves that overhang to the front.
    overhang_x = -photo.size_wh[0] % scale if orientation in MIRRORED_X else 0
    overhang_y = -photo.size_wh[1] % scale if orientation in MIRRORED_Y else 0
    return [_crop(pixels, *np.add(view, (overhang_x, overhang_y) * 2) / scale) for view in views]


def _decode_jpeg(content: bytes, scale: int) -> np.ndarray:
    flags = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION | JPEG_SCALES.get(scale, 0)
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags)
    if pixels is None:
        raise PhotoError("the JPEG is damaged: copy it from the card again")
    return pixels


def _to_rgb(image: Image.Image) -> np.ndarray:
    if image.mode.startswith("I;16"):  # Pillow would clip these to white.
        return cv2.cvtColor((np.asarray(image) >> 8).astype(np.uint8), cv2.COLOR_GRAY2RGB)
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get(
        (orientation in MIRRORED_X, orientation in MIRRORED_Y)
    )
    return pixels if flip is None else cv2.flip(pixels, flip, dst=pixels)


def _crop(pixels: np.ndarray, x0: float, y0: float, x1: float, y1: float) -> np.ndarray:
    """Resamples only when the rectangle's edges fall between pixels."""
    if all(edge.is_integer() for edge in (x0, y0, x1, y1)):
        return np.ascontiguousarray(pixels[int(y0) : int(y1), int(x0) : int(x1)])
    width, height = math.ceil(x1 - x0), math.ceil(y1 - y0)
    step_x, step_y = (x1 - x0) / width, (y1 - y0) / height
    to_source = np.array([[step_x, 0, x0 + (step_x - 1) / 2], [0, step_y, y0 + (step_y - 1) / 2]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, to_source, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
