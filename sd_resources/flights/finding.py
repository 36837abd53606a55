"""Which files of a folder are photos, judged by their names alone."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import basename, splitext

from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.walking import stamp_of, walk

__all__ = ["PHOTO_SUFFIXES", "Listing", "list_folder", "stamp_of"]

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp"}
LABEL_SUFFIXES = {".json", ".txt", ".yaml", ".yml", ".names"}
RAW_SUFFIXES = {".dng", ".raw", ".arw", ".cr2", ".cr3", ".nef", ".orf", ".raf", ".rw2", ".iiq", ".3fr"}
SKIPPED_SUFFIXES = {
    "videos": {".mp4", ".mov", ".avi", ".mkv", ".m4v", ".mts", ".lrf", ".lrv"},
    "sidecars": {".mrk", ".srt", ".xmp", ".thm", ".scr", ".nav", ".obs", ".rtk", ".bin", ".db", ".ini", ".aae"},
    "pictures in other formats": {".heic", ".heif", ".avif", ".jxl", ".jp2", ".bmp", ".gif"},
}
THERMAL_NAME = re.compile(r"DJI(_\d+)+_(T|R|THRM)[._ -]", re.IGNORECASE)
UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Listing:
    """`photos` maps sorted relative names to their stamps; `skipped` counts the other files by reason."""

    photos: dict[str, str]
    skipped: dict[str, int]


def list_folder(folder: UPath, exclude: Sequence[UPath] = ()) -> Listing:
    """The photos at any depth, outside the subfolders in `exclude`. Reads no file."""
    try:
        files = walk(folder, exclude)
        if not any(files.values()) and not folder.is_dir():
            raise InputError(f"{folder} is not a folder: give the folder that holds the flight's photos")
    except OSError as error:
        raise InputError(f"{folder} cannot be listed: {error}") from error
    photo_stems = {stem for stem, suffix in map(splitext, files) if suffix.lower() in PHOTO_SUFFIXES}
    photos: dict[str, str] = {}
    skipped: Counter[str] = Counter()
    for name, stamp in files.items():
        if stamp is None:
            skipped["broken links and closed folders"] += 1
        elif reason := _reason_to_skip(name, photo_stems):
            skipped[reason] += 1
        elif splitext(name)[1].lower() in PHOTO_SUFFIXES:
            photos[name] = stamp
    if not photos:
        others = "".join(f"; {reason}: {count}" for reason, count in skipped.items())
        raise InputError(f"{folder} holds no JPEG, PNG, TIFF or WebP photos{others}")
    return Listing(photos, dict(sorted(skipped.items())))


def _reason_to_skip(name: str, photo_stems: set[str]) -> str | None:
    """None for a photo or a label file."""
    stem, suffix = splitext(name)
    suffix = suffix.lower()
    if basename(name).startswith("."):
        return "sidecars"
    if suffix in LABEL_SUFFIXES:
        return None
    if suffix in RAW_SUFFIXES:
        return "raw twins" if stem in photo_stems else "raw files with no JPEG"
    if suffix not in PHOTO_SUFFIXES:
        return next((reason for reason, suffixes in SKIPPED_SUFFIXES.items() if suffix in suffixes), "other files")
    if UNDECODED_BYTE.search(name):
        return "names that are not UTF-8"
    return "thermal frames" if THERMAL_NAME.match(basename(name)) else None
