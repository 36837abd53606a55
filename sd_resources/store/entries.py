"""Entries: one Zarr group each, complete or absent, and verified when read."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel
from upath import UPath

from sd_resources.digests import digest_of
from sd_resources.files import write_atomically
from sd_resources.store.format import create_if_absent
from sd_resources.structures.records import Record

MARK = "zarr.json"
LAYOUT: dict[str, Any] = {
    "compressors": {"name": "blosc", "configuration": {"cname": "zstd", "clevel": 1, "shuffle": "shuffle"}},
    # Dots spare a folder per axis.
    "chunk_key_encoding": {"name": "default", "separator": "."},
    # A chunk of zeros is written too, so that it replaces a damaged one.
    "config": {"write_empty_chunks": True},
}
SPEC_STABLE_KINDS = "biuf"


class Entry(NamedTuple):
    """`key` hashes all that went into the entry, and `digest` what came out."""

    stage: str
    key: str
    digest: str


class Origin(NamedTuple):
    """The digests of the photo and of the entries that an entry was made from."""

    photo: str
    inputs: Sequence[str]


class Mark(BaseModel):
    """The attributes of an entry's group, which are written last. `uses` and `origin` serve only `gc`."""

    values: dict[str, Any]
    checksums: dict[str, str]
    digest: str
    uses: Sequence[Entry] = ()
    origin: Origin | None = None


class DamagedEntryError(OSError):
    """An entry is gone, or is not what its mark says."""

    def __str__(self) -> str:
        return f"The store's entry {self.args[0]} is damaged or was removed. Run again."


class Store:
    """`flight_entries` collects the whole-flight entries that were asked for through this object."""

    def __init__(self, root: UPath) -> None:
        self.root = root
        self.flight_entries: list[Entry] = []
        create_if_absent(root)

    def path_of(self, stage: str, key: str) -> UPath:
        return self.root / f"entries/{stage}/{key}"

    def find(self, stage: str, key: str) -> Entry | None:
        """The entry, if it is complete. Reads only its mark."""
        mark = self.read_mark(stage, key)
        return Entry(stage, key, mark.digest) if mark else None

    def read_mark(self, stage: str, key: str) -> Mark | None:
        try:
            # On S3 this is one request, where opening the file is two.
            text = self.root.fs.cat_file(f"{self.root.path.rstrip('/')}/entries/{stage}/{key}/{MARK}")
            mark = Mark(**json.loads(text)["attributes"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None
        return mark if mark.digest == digest_of(mark.values, mark.checksums) else None

    def read(self, entry: Entry) -> Record:
        path, mark = self.path_of(entry.stage, entry.key), self.read_mark(entry.stage, entry.key)
        if mark is None or mark.digest != entry.digest:
            raise DamagedEntryError(path)
        return mark.values | {name: _read_array(path / name, checksum) for name, checksum in mark.checksums.items()}

    def write(
        self, stage: str, key: str, record: Record, uses: Sequence[Entry] = (), origin: Origin | None = None
    ) -> Entry:
        arrays, values = _split(record)
        checksums = {name: digest_of(array) for name, array in arrays.items()}
        mark = Mark(values=values, checksums=checksums, digest=digest_of(values, checksums), uses=uses, origin=origin)
        files = _zarr_files(dict(mark), arrays)
        for name in sorted(files, key=lambda name: name == MARK):
            write_atomically(self.path_of(stage, key) / name, files[name])
        return Entry(stage, key, mark.digest)


def as_stored(record: Record) -> Record:
    """The record as a later run will read it: tuples become lists, and keys text."""
    arrays, values = _split(record)
    return values | arrays


def _split(record: Record) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    arrays = {name: value for name, value in record.items() if isinstance(value, np.ndarray)}
    for name, array in arrays.items():
        if array.dtype.kind not in SPEC_STABLE_KINDS:
            raise TypeError(f"{name} is an array of {array.dtype}; the store holds booleans, integers and floats")
    return arrays, json.loads(json.dumps({name: value for name, value in record.items() if name not in arrays}))


def _zarr_files(attributes: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, bytes]:
    """Built in memory, because Zarr would clear a folder that another run is reading."""
    import zarr

    files: dict[str, Any] = {}
    group = zarr.create_group(zarr.storage.MemoryStore(files), attributes=attributes)
    for name, array in arrays.items():
        group.create_array(name, data=array, chunks=tuple(max(side, 1) for side in array.shape), **LAYOUT)
    return {name: buffer.to_bytes() for name, buffer in files.items()}


def _read_array(path: UPath, checksum: str) -> np.ndarray:
    import zarr

    try:
        array = np.asarray(zarr.open_array(str(path), mode="r", zarr_format=3)[...])
    except Exception as error:  # each codec fails in its own way
        raise DamagedEntryError(path) from error
    if digest_of(array) != checksum:
        raise DamagedEntryError(path)
    return array
