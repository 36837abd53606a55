"""Which photos train, which choose the best weights, and which judge them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename, dirname, splitext

import numpy as np
from upath import UPath

from sd_resources.data_folder import locate
from sd_resources.errors import InputError
from sd_resources.flights.labels.sheets import blaming
from sd_resources.structures import Photo

Parts = dict[str, list[Photo]]

LISTS = {"train": "train.txt", "validation": "val.txt", "test": "test.txt"}
SEEDED = ("groups", "photos")
HELD_OUT = 0.1


def split_photos(photos: Sequence[Photo], how: str, seed: int) -> Parts:
    """8:1:1, or as near as whole groups allow. Of identical photos only the first is used."""
    unique = list({photo.digest: photo for photo in sorted(photos, key=lambda photo: photo.name)[::-1]}.values())
    unique.sort(key=lambda photo: photo.name)
    if how not in SEEDED:
        return _listed(unique, locate(how))
    if len(unique) < len(LISTS):
        raise InputError(f"Only {len(unique)} different photos are labelled. Training needs at least {len(LISTS)}.")
    groups = groups_of(unique, how)
    waiting = [groups[row] for row in np.random.default_rng(seed).permutation(len(groups))]
    test = _take(waiting, HELD_OUT * len(unique), leave=2)
    validation = _take(waiting, HELD_OUT * len(unique), leave=1)
    return {"train": [photo for group in waiting for photo in group], "validation": validation, "test": test}


def groups_of(photos: Sequence[Photo], how: str) -> list[list[Photo]]:
    """Frames of one video, such as 04_585 and 04_2220, are near copies. Under three groups cannot be kept whole."""
    groups = defaultdict(list)
    for photo in photos:
        groups[dirname(photo.name), re.sub(r"[_ -]?\d+$", "", _stem(photo.name))].append(photo)
    return list(groups.values()) if how == "groups" and len(groups) >= len(LISTS) else [[photo] for photo in photos]


def _take(waiting: list[list[Photo]], wanted: float, leave: int) -> list[Photo]:
    """Each group that brings the count nearer to what is wanted, or else the smallest."""
    taken: list[Photo] = []
    for group in waiting.copy():
        if len(waiting) > leave and len(taken) + len(group) / 2 < wanted:
            waiting.remove(group)
            taken += group
    return taken or waiting.pop(waiting.index(min(waiting, key=len)))


def _listed(photos: Sequence[Photo], folder: UPath) -> Parts:
    if not all((folder / file).is_file() for file in LISTS.values()):
        raise InputError(f"--split takes groups, photos, or a folder with {', '.join(LISTS.values())}; not {folder}.")
    parts: Parts = {}
    for part, file in LISTS.items():
        with blaming(folder / file):
            stems = {_stem(line.strip()) for line in (folder / file).read_text("utf-8-sig").splitlines()}
        taken = {photo for each in parts.values() for photo in each}
        parts[part] = [photo for photo in photos if _stem(photo.name) in stems and photo not in taken]
        if not parts[part]:
            raise InputError(f"{folder / file} lists no labelled photo of its own, such as {photos[0].name}.")
    return parts


def _stem(name: str) -> str:
    return splitext(basename(name))[0]
