"""Putting results into exports/<flight>/: whole or not at all, and only when they differ from what lies there."""

import json
import shutil
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock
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


class Outbox:
    """One flight's export folder. A receipt per item says what it was made from, and shows if it was touched since."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._own = folder / ".towerseg"
        self._own.mkdir(parents=True, exist_ok=True)
        self.lock = FileLock(self._own / "lock")

    def holds(self, name: str, key: str) -> bool:
        receipt = self._receipt(name)
        return receipt.exists() and receipt.read_bytes() == self._receipt_text(name, key)

    def put_file(self, name: str, key: str, content: Callable[[], bytes]) -> None:
        if not self.holds(name, key):
            write_atomically(self.folder / name, content())
            write_atomically(self._receipt(name), self._receipt_text(name, key))

    def put_folder(self, name: str, key: str, fill: Callable[[Path], None]) -> None:
        """Call it under the lock. A folder that someone has edited is moved aside, never deleted."""
        if self.holds(name, key):
            return
        scratch, target = self._own / "scratch", self.folder / name
        shutil.rmtree(scratch, ignore_errors=True)
        (scratch / "new").mkdir(parents=True)
        fill(scratch / "new")
        if target.exists():
            edited = self.folder / f"{name}-edited-{uuid.uuid4().hex[:6]}"
            target.rename(scratch / "old" if self._is_untouched(name) else edited)
        (scratch / "new").rename(target)
        write_atomically(self._receipt(name), self._receipt_text(name, key))
        shutil.rmtree(scratch)

    def _is_untouched(self, name: str) -> bool:
        receipt = self._receipt(name)
        return receipt.exists() and json.loads(receipt.read_bytes())["stamp"] == self._stamp(name)

    def _receipt(self, name: str) -> Path:
        return self._own / f"{name}.receipt"

    def _receipt_text(self, name: str, key: str) -> bytes:
        return json.dumps({"key": key, "stamp": self._stamp(name)}).encode()

    def _stamp(self, name: str) -> str | None:
        path = UPath(self.folder / name)
        return digest_of(walk(path, ())) if path.is_dir() else stamp_of(path) if path.exists() else None
