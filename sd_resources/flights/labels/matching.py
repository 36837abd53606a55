"""Which photo each sheet of labels is about."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from sd_resources.flights.labels.sheets import Sheet

Parts = tuple[str, ...]
"""A path backwards: the file's name, its folder, that folder's folder."""
Fit = tuple[int, ...]

ROBOFLOW_NAME = re.compile(r"(.+?)(?:_(?:jpe?g|png|tiff?|webp))*\.rf\.[0-9a-z]+\.\w+", re.IGNORECASE)


def match_sheets(sheets: Sequence[Sheet], photo_names: Iterable[str]) -> dict[str, Sheet]:
    """Each photo's sheet. A sheet goes to the photo that fits best, and a photo to the sheet that fits best."""
    matcher = _Matcher(sheets, photo_names)
    claims: dict[str, list[tuple[Fit, Sheet]]] = defaultdict(list)
    for sheet in sheets:
        fits = matcher.fits(sheet)
        best = [name for name in fits if fits[name] == max(fits.values())]
        if len(best) > 1:
            raise ValueError(
                f"{sheet.name} is ambiguous: it could be {best[0]} or {best[1]}. "
                "List photos by their path inside the flight"
            )
        if best:
            claims[best[0]].append((fits[best[0]], sheet))
    matched = {}
    for name, rivals in sorted(claims.items()):
        (fit, sheet), *others = sorted(rivals, key=lambda claim: claim[0], reverse=True)
        if others and others[0][0] == fit:
            raise ValueError(
                f"{name} is ambiguous: both {sheet.name} and {others[0][1].name} label it. "
                "Keep one entry per photo, with no augmented copies"
            )
        matched[name] = sheet
    return matched


class _Matcher:
    def __init__(self, sheets: Sequence[Sheet], photo_names: Iterable[str]) -> None:
        self.photos = {name: _parts(name) for name in photo_names}
        self.by_stem: dict[str, list[str]] = defaultdict(list)
        self.by_slug: dict[str, list[str]] = defaultdict(list)
        for name, parts in self.photos.items():
            self.by_stem[_stem(parts[0])].append(name)
            self.by_slug[_slug(_stem(parts[0]))].append(name)
        self.flight_folders = _folder_tails(self.photos.values())
        self.listed_folders = _folder_tails(_parts(path) for sheet in sheets for path in sheet.paths)

    def fits(self, sheet: Sheet) -> dict[str, Fit]:
        """The photos that the sheet may mean, and how well each fits."""
        for rank, listed in enumerate(map(_parts, sheet.paths)):
            names = self.by_stem.get(_stem(listed[0]), [])
            if not names and (renamed := ROBOFLOW_NAME.fullmatch(listed[0])):
                names = self.by_slug.get(_slug(renamed[1]), [])
            if fits := {name: (-rank, *fit) for name in names if (fit := self._fit(sheet, listed, name))}:
                return fits
        return {}

    def _fit(self, sheet: Sheet, listed: Parts, name: str) -> Fit | None:
        photo, written = self.photos[name], _parts(sheet.name)
        shared = len(posixpath.commonprefix([listed[1:], photo[1:]]))
        paths_part = shared + 1 < min(len(listed), len(photo))
        # A folder that the other side also knows is no mere prefix: 101MEDIA/a.jpg is not 100MEDIA/a.jpg.
        known = listed[1 : shared + 2] in self.flight_folders or photo[1 : shared + 2] in self.listed_folders
        if paths_part and known and shared + 1 < len(written):
            return None
        same_name, same_letters = listed[0] == photo[0], listed[0].casefold() == photo[0].casefold()
        return sheet.name == name, written == photo, shared, not paths_part, same_name, same_letters


def _parts(path: str) -> Parts:
    *folders, name = posixpath.normpath(unicodedata.normalize("NFC", path).replace("\\", "/")).split("/")
    return name.strip(), *(folder.casefold() for folder in reversed(folders))


def _folder_tails(paths: Iterable[Parts]) -> set[Parts]:
    return {parts[1 : end + 1] for parts in paths for end in range(1, len(parts))}


def _stem(file_name: str) -> str:
    return posixpath.splitext(file_name)[0].casefold()


def _slug(stem: str) -> str:
    """Roboflow turns spaces, dots and brackets into dashes."""
    return re.sub(r"[^a-z0-9]+", "-", stem.casefold()).strip("-")
