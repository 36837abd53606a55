"""Opening a photo: its identity, its upright size, and the reasons to refuse it."""

import hashlib
import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from PIL import Image, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from upath import UPath

from sd_resources.errors import PhotoError
from sd_resources.flights.camera import read_camera, read_orientation
from sd_resources.structures import Photo, Size

MAX_PIXELS = 250_000_000
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP")
JPEG_START, JPEG_END = b"\xff\xd8\xff", b"\xff\xd9"

Image.MAX_IMAGE_PIXELS = None  # Pillow's limit has no per-call form, and would refuse photos that ours allows.


def inspect_photo(name: str, url: str) -> Photo:
    """Reads the whole file, but decodes no JPEG."""
    with as_photo_error(), UPath(url).open("rb") as file:
        _open_header(file)
        file.seek(0)
        content = file.read()
        image = open_image(content)
    return Photo(name, url, digest_of(content), upright_size(image), read_camera(image))


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def open_image(content: bytes) -> Image.Image:
    """A picture that is known not to be cut short. Other formats than JPEG must be decoded to know that."""
    file = io.BytesIO(content)
    image = _open_header(file)
    if image.format != "JPEG":
        image.load()
    elif content.find(JPEG_END, file.tell()) < 0:  # Thumbnails, which have end marks too, lie in the header.
        raise PhotoError("the JPEG is truncated: copy it from the card again")
    return image


def upright_size(image: Image.Image) -> Size:
    return (image.height, image.width) if read_orientation(image) >= 5 else image.size


@contextmanager
def as_photo_error() -> Iterator[None]:
    try:
        yield
    except (PhotoError, MemoryError):
        raise
    except UnidentifiedImageError as error:
        raise PhotoError("the file is empty, damaged, or not a JPEG, PNG, TIFF or WebP photo") from error
    except Exception as error:  # Decoders and file systems raise errors of many types.
        raise PhotoError(f"the file cannot be read: {getattr(error, 'strerror', None) or error}") from error


def _open_header(file: IO[bytes]) -> Image.Image:
    is_jpeg = file.read(len(JPEG_START)) == JPEG_START
    file.seek(0)
    # Opened as a plain JPEG, an MPO is its first picture, and the file is left where the pixels begin.
    image = JpegImageFile(file) if is_jpeg else Image.open(file, formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise PhotoError(f"{image.width}×{image.height} pixels is past the limit of {MAX_PIXELS // 10**6} MP")
    if image.mode in ("I", "F"):
        raise PhotoError("signed or 32-bit pixels are measurements, not a photo: save it with 8 or 16 bits")
    return image
