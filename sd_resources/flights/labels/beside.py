"""The photos that came with a label file."""

from collections.abc import Sequence
from functools import cache
from posixpath import basename, dirname, splitext

from upath import UPath

from sd_resources.flights.finding import PHOTO_SUFFIXES
from sd_resources.flights.labels.files import photo_folders
from sd_resources.flights.labels.reading import read_sheets


def photos_beside(path: UPath, exclude: Sequence[UPath] = ()) -> list[UPath]:
    """The listed photos that lie where the format expects them. No other folder is searched."""

    @cache
    def by_stem(folder: UPath) -> dict[str, list[UPath]]:
        photos: dict[str, list[UPath]] = {}
        for file in sorted(folder.iterdir()) if folder.is_dir() else ():
            if file.suffix.lower() in PHOTO_SUFFIXES:
                photos.setdefault(file.stem, []).append(file)
        return photos

    found: list[UPath] = []
    for sheet in read_sheets(path, exclude):
        listed = [place.replace("\\", "/") for place in sheet.paths]
        subfolder = dirname(sheet.name.replace("\\", "/"))
        folders = [path.with_segments(dirname(place)) for place in listed]
        folders += [folder / part for folder in photo_folders(path) for part in (subfolder, "")]
        matches = (by_stem(folder).get(splitext(basename(place))[0]) for folder in folders for place in listed)
        found += next(filter(None, matches), [])
    return list(dict.fromkeys(found))
