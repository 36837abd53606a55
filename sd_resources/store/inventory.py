"""What lies in a store, in the pieces in which it can be freed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from sd_resources.files import PARTIAL_SUFFIX
from sd_resources.store.entries import MARK, Store

INDEXES, LEFTOVERS = "indexes", "unfinished files"


@dataclass
class Item:
    """An entry, an index or a file that a crash left. `kind` is an entry's stage; `name` is relative to the store."""

    kind: str
    name: str
    files: list[str] = field(default_factory=list)
    size: int = 0
    modified: float = 0


def list_items(store: Store) -> list[Item]:
    store.root.fs.invalidate_cache()
    items: dict[str, Item] = {}
    for file, size, modified in _files(store):
        top, *parts = file.split("/")
        if file.endswith(PARTIAL_SUFFIX):
            kind, name = LEFTOVERS, file
        elif top == INDEXES:
            kind, name = INDEXES, file
        elif len(parts) > 2:
            kind, name = parts[0], f"{top}/{parts[0]}/{parts[1]}"
        else:
            continue
        item = items.setdefault(name, Item(kind, name))
        item.files.append(file)
        item.size, item.modified = item.size + size, max(item.modified, modified)
    return list(items.values())


def remove(store: Store, item: Item) -> None:
    """The mark goes first, so that an entry is never complete by its mark and not by its files."""
    for file in sorted(item.files, key=lambda file: file != f"{item.name}/{MARK}"):
        with suppress(FileNotFoundError):
            store.root.fs.rm_file((store.root / file).path)
    if isinstance(store.root, Path):
        folders = {folder for file in item.files for folder in Path(file).parents[:-2]}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                (store.root / folder).rmdir()


def _files(store: Store) -> Iterator[tuple[str, int, float]]:
    root = store.root.path.rstrip("/") + "/"
    for top in ("entries", INDEXES):
        for path, details in store.root.fs.find(root + top, detail=True).items():
            modified = details["mtime"] if "mtime" in details else details["LastModified"].timestamp()
            yield path.removeprefix(root), details["size"], modified
