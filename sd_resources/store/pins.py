"""Pins: named sets of indexes whose entries `gc` keeps."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ValidationError
from upath import UPath

from sd_resources.digests import digest_of
from sd_resources.errors import InputError
from sd_resources.files import write_atomically
from sd_resources.store.entries import Store


class Pin(BaseModel):
    """`indexes` are relative to the store. `run` names a flight and settings, to keep what has no index yet."""

    name: str
    indexes: list[str]
    run: dict[str, Any] | None = None


def pin(store: Store, name: str, index_paths: Iterable[UPath], run: dict[str, Any] | None = None) -> None:
    """Keeps these indexes, and all that they name, in place of the earlier pin of this name."""
    indexes = sorted({"/".join(path.parts[len(store.root.parts) :]) for path in index_paths})
    text = Pin(name=name, indexes=indexes, run=run).model_dump_json(indent=1)
    write_atomically(store.root / f"pins/{digest_of(name)}.json", text.encode())


def read_pins(store: Store) -> list[Pin]:
    return [_read(path) for path in (store.root / "pins").glob("*.json")]


def _read(path: UPath) -> Pin:
    try:
        return Pin.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"{path} is damaged, so what it keeps is unknown. Delete it to go on without it.") from error
