"""What passes between assets: a small index of one asset's entries for one flight."""

from typing import Any, Self

from pydantic import BaseModel, ValidationError
from upath import UPath

from sd_resources.digests import digest_of
from sd_resources.errors import InputError
from sd_resources.files import write_atomically
from sd_resources.store.cache import FlightEntry
from sd_resources.store.entries import Entry, Store
from sd_resources.structures import Photo


class Index(BaseModel):
    """`entries`, the photos' `digests` and `failures` go by photo name; `whole` holds entries for the whole flight.

    `asides` are entries made along the way, such as contact sheets. They are listed only so that `gc` keeps them.
    """

    entries: dict[str, Entry] = {}
    digests: dict[str, str] = {}
    whole: list[Entry] = []
    asides: list[Entry] = []
    failures: dict[str, str] = {}
    photos: list[Photo] = []
    computed: int = 0
    reused: int = 0
    seconds: float = 0
    notes: dict[str, Any] = {}
    made_from: str = ""

    @classmethod
    def of_whole(cls, made: FlightEntry, photo_count: int, notes: dict[str, Any]) -> Self:
        """For an asset that holds all its photos in one entry."""
        reused = photo_count if made.reused else 0
        return cls(whole=[made.entry], computed=photo_count - reused, reused=reused, notes=notes)

    @property
    def counts(self) -> dict[str, float]:
        return {"computed": self.computed, "reused": self.reused, "failed": len(self.failures), "seconds": self.seconds}

    @property
    def data_version(self) -> str:
        digests = {name: entry.digest for name, entry in self.entries.items()}
        return digest_of(digests, self.digests, [entry.digest for entry in self.whole], sorted(self.failures))


def index_path(store: Store, flight: str, asset: str, version: str) -> UPath:
    """`version` hashes the settings of the asset and of all before it, so runs with other settings never mix."""
    return store.root / f"indexes/{flight}/{asset}/{version}.json"


def save_index(path: UPath, index: Index) -> None:
    write_atomically(path, index.model_dump_json(exclude_defaults=True).encode())


def load_index(path: UPath) -> Index | None:
    try:
        return Index.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def require_index(path: UPath) -> Index:
    index = load_index(path)
    if index is None:
        flight, asset = path.parts[-3:-1]
        raise InputError(f"{asset} has not been made for {flight} with these settings. Materialize it first.")
    return index
