"""Putting results into exports/<flight>/: whole or not at all, and only when they differ from what lies there."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock
from pydantic import BaseModel, ValidationError
from upath import UPath

from sd_resources.digests import digest_of
from sd_resources.files import write_atomically
from sd_resources.flights.walking import stamp_of, walk
from sd_resources.structures.records import Record


@dataclass(frozen=True)
class Files:
    """File contents by name, held in the store so that going back to earlier settings only copies them."""

    facts: dict[str, Any]
    contents: dict[str, bytes]

    def to_record(self) -> Record:
        return {"facts": self.facts} | {
            name: np.frombuffer(content, np.uint8) for name, content in self.contents.items()
        }

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(record["facts"], {name: array.tobytes() for name, array in record.items() if name != "facts"})


class Receipt(BaseModel):
    """`key` says what an item was made from. `stamp` shows if it was touched since; `replaces` is the stamp before."""

    key: str = ""
    stamp: str | None = None
    replaces: str | None = None


class Outbox:
    """One flight's export folder. Hold `lock` around several items that belong together."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._own = folder / ".towerseg"
        self._own.mkdir(parents=True, exist_ok=True)
        self.lock = FileLock(self._own / "lock", is_singleton=True)

    def holds(self, name: str, key: str) -> bool:
        receipt = self._receipt(name)
        return receipt.key == key and receipt.stamp == _stamp(self.folder / name)

    def put_file(self, name: str, key: str, content: Callable[[], bytes]) -> None:
        with self._scratch() as scratch:
            if not self.holds(name, key):
                write_atomically(scratch / "new", content())
                (scratch / "new").replace(self.folder / name)
                self._sign(name, Receipt(key=key, stamp=_stamp(self.folder / name)))

    def put_folder(self, name: str, key: str, fill: Callable[[Path], None]) -> None:
        """A folder that someone has edited is moved aside, never deleted."""
        with self._scratch() as scratch:
            if self.holds(name, key):
                return
            new, target, last = scratch / "new", self.folder / name, self._receipt(name)
            new.mkdir(parents=True)
            fill(new)
            if _stamp(target) not in (None, last.stamp, last.replaces):
                target.rename(self.folder / f"{name}-edited-{uuid.uuid4().hex[:6]}")
            # Signed first and for both, so that after a crash neither folder is taken for an edited one.
            self._sign(name, Receipt(key=key, stamp=_stamp(new), replaces=_stamp(target)))
            if target.exists():
                target.rename(scratch / "old")
            new.rename(target)

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        """Unfinished files lie here, out of people's sight. What a crash left is cleared."""
        scratch = self._own / "scratch"
        with self.lock:
            shutil.rmtree(scratch, ignore_errors=True)
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def _receipt(self, name: str) -> Receipt:
        try:
            return Receipt.model_validate_json((self._own / f"{name}.receipt").read_bytes())
        except (FileNotFoundError, ValidationError):
            return Receipt()

    def _sign(self, name: str, receipt: Receipt) -> None:
        write_atomically(self._own / f"{name}.receipt", receipt.model_dump_json().encode())


def _stamp(path: Path) -> str | None:
    """A folder's stamp is that of its files, which renaming the folder leaves as it is."""
    return digest_of(walk(UPath(path), ())) if path.is_dir() else stamp_of(UPath(path)) if path.exists() else None
