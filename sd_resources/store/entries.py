"""Entries: one Zarr group each, complete or absent, and verified when read."""

import json
from typing import Any, NamedTuple

import numpy as np
import zarr
from upath import UPath
from zarr.codecs import BloscCodec
from zarr.storage import MemoryStore

from sd_resources.digests import digest_of
from sd_resources.errors import InputError
from sd_resources.files import write_atomically
from sd_resources.structures.records import Record

FORMAT_VERSION = 1
FORMAT_FILE = "towerseg-store.json"
MARK = "zarr.json"
COMPRESSOR = BloscCodec(cname="zstd", clevel=1, shuffle="shuffle")


class Entry(NamedTuple):
    """`key` hashes all that went into the entry, and `digest` what came out."""

    stage: str
    key: str
    digest: str


class DamagedEntryError(Exception):
    """An entry is gone, or is not what its mark says."""


class Store:
    def __init__(self, root: UPath) -> None:
        self.root = root
        self._check_format()

    def path_of(self, stage: str, key: str) -> UPath:
        return self.root / f"entries/{stage}/{key}"

    def find(self, stage: str, key: str) -> Entry | None:
        """The entry, if it is complete. Reads only its mark."""
        mark = self.read_mark(stage, key)
        return Entry(stage, key, mark["digest"]) if mark else None

    def read_mark(self, stage: str, key: str) -> dict[str, Any] | None:
        """The group's attributes: `values`, the arrays' `checksums`, the `digest` of both, and what it `uses`."""
        try:
            mark = json.loads((self.path_of(stage, key) / MARK).read_bytes())["attributes"]
            return mark if mark["digest"] == digest_of(mark["values"], mark["checksums"]) else None
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def read(self, entry: Entry) -> Record:
        mark = self.read_mark(entry.stage, entry.key)
        if mark is None or mark["digest"] != entry.digest:
            raise DamagedEntryError(entry)
        return mark["values"] | {name: self._read_array(entry, name, sum_) for name, sum_ in mark["checksums"].items()}

    def write(self, stage: str, key: str, record: Record, uses: tuple[Entry, ...] = ()) -> Entry:
        arrays = {name: value for name, value in record.items() if isinstance(value, np.ndarray)}
        values = {name: value for name, value in record.items() if name not in arrays}
        checksums = {name: digest_of(array) for name, array in arrays.items()}
        digest = digest_of(values, checksums)

        # Built in memory, because Zarr would clear a folder that another run is reading.
        files: dict[str, Any] = {}
        attributes = {"values": values, "checksums": checksums, "digest": digest, "uses": uses}
        group = zarr.create_group(MemoryStore(files), attributes=attributes)
        for name, array in arrays.items():
            chunk = tuple(max(side, 1) for side in array.shape)
            group.create_array(name, data=array, chunks=chunk, compressors=COMPRESSOR)
        for name in sorted(files, key=lambda name: name == MARK):
            write_atomically(self.path_of(stage, key) / name, files[name].to_bytes())
        return Entry(stage, key, digest)

    def _read_array(self, entry: Entry, name: str, checksum: str) -> np.ndarray:
        try:
            array = np.asarray(
                zarr.open_array(str(self.path_of(entry.stage, entry.key) / name), mode="r", zarr_format=3)[...]
            )
        except Exception as error:  # each codec fails in its own way
            raise DamagedEntryError(entry) from error
        if digest_of(array) != checksum:
            raise DamagedEntryError(entry)
        return array

    def _check_format(self) -> None:
        path = self.root / FORMAT_FILE
        if not path.exists():
            write_atomically(path, json.dumps({"format_version": FORMAT_VERSION}).encode())
        try:
            version = json.loads(path.read_bytes())["format_version"]
        except (ValueError, KeyError, TypeError):
            version = "unknown"
        if version != FORMAT_VERSION:
            raise InputError(
                f"The store {self.root} has format version {version}; this towerseg reads {FORMAT_VERSION}. "
                "Upgrade towerseg, or use another data folder."
            )
