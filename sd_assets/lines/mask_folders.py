"""A folder that holds images/ and masks/, with files of the same names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from posixpath import splitext

import numpy as np
from upath import UPath

from sd_assets.intake.label_sets import LabelSet
from sd_assets.lines.classes import VOID_CLASS
from sd_resources.errors import InputError, PhotoError
from sd_resources.flights.photos import as_photo_error, open_image
from sd_resources.structures import Instances, Mask, Size

IMAGES, MASKS, WHITE = "images", "masks", "255"


def has_masks(source: UPath) -> bool:
    return (source / IMAGES).is_dir() and (source / MASKS).is_dir()


def read_masks(folder: UPath, files: Sequence[str], sizes: Mapping[str, Size], classes: Sequence[str]) -> LabelSet:
    """The values 1, 2, … are `classes` in order, and 255 is void. In black and white masks, white is the first."""
    by_stem = {splitext(name)[0]: name for name in sizes}
    paired = {by_stem[stem]: folder / file for file in files if (stem := splitext(file)[0]) in by_stem}
    photos = {name: _read(path, sizes[name], len(classes)) for name, path in paired.items()}
    is_binary = all(set(found.classes) <= {WHITE} for found in photos.values())
    names = {str(value): name for value, name in enumerate(classes, 1)}
    names[WHITE] = classes[0] if is_binary else VOID_CLASS
    return LabelSet(
        {name: replace(found, classes=tuple(map(names.__getitem__, found.classes))) for name, found in photos.items()},
        [f"{MASKS}/{file}" for file in files if splitext(file)[0] not in by_stem],
    )


def _read(path: UPath, size_wh: Size, class_count: int) -> Instances:
    """An instance per value, which is its class for now."""
    try:
        with as_photo_error():
            image = open_image(path.read_bytes())
    except PhotoError as error:
        raise InputError(f"{path}: {error}") from error
    if image.size != size_wh:
        raise InputError("{} is {}×{} but its photo is {}×{}: make them one size.".format(path, *image.size, *size_wh))
    pixels = np.asarray(image if image.mode in ("P", "I;16") else image.convert("L"))
    values = (np.flatnonzero(np.bincount(pixels.ravel())[1:]) + 1).tolist()
    if strays := [value for value in values if value > class_count and str(value) != WHITE]:
        raise InputError(
            f"{path} holds the value {strays[0]}, but a mask may hold only 0 to {class_count} and 255. "
            "Save masks as grey or indexed PNG files, and name their classes in order with --classes."
        )
    return Instances.from_masks(size_wh, [Mask.from_crop(pixels == v) for v in values], None, list(map(str, values)))
