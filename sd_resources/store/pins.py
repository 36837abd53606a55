"""Pins: named sets of indexes whose entries `gc` keeps."""

import json
from collections.abc import Iterable, Iterator

from upath import UPath

from sd_resources.digests import digest_of
from sd_resources.files import write_atomically
from sd_resources.store.entries import Store


def pin(store: Store, name: str, index_paths: Iterable[UPath]) -> None:
    """Keeps these indexes, and all that they name, in place of the earlier pin of this name."""
    indexes = sorted({"/".join(path.parts[len(store.root.parts) :]) for path in index_paths})
    text = json.dumps({"name": name, "indexes": indexes})
    write_atomically(store.root / f"pins/{digest_of(name)}.json", text.encode())


def pinned(store: Store) -> Iterator[UPath]:
    for path in (store.root / "pins").glob("*.json"):
        yield from (store.root / index for index in json.loads(path.read_bytes())["indexes"])
