"""Names for exported files that stay apart, even on a disk that ignores letter case."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from posixpath import splitext

from sd_assets.delivery.formats.results import Results, class_names

LONGEST_CLASS_FOLDER = 60


def file_stems(results: Results) -> list[str]:
    """Each photo's path without its extension, or with it where a.jpg lies beside a.png."""
    names = {photo.name: splitext(photo.name)[0] for photo, _ in results}
    uses = Counter(stem.casefold() for stem in names.values())
    return _distinct(stem if uses[stem.casefold()] == 1 else name for name, stem in names.items())


def class_folders(results: Results) -> dict[str, str]:
    """A plain folder name for each class, whatever its name holds."""
    names = class_names(results)
    plain = (re.sub(r"[^\w-]+", "_", name)[:LONGEST_CLASS_FOLDER] or "_" for name in names)
    return dict(zip(names, _distinct(plain), strict=True))


def save(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _distinct(names: Iterable[str]) -> list[str]:
    taken: dict[str, str] = {}
    for name in names:
        variants = (f"{name}-{number}" if number > 1 else name for number in count(1))
        free = next(variant for variant in variants if variant.casefold() not in taken)
        taken[free.casefold()] = free
    return list(taken.values())
