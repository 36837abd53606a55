"""The flights that a data folder knows, a small file each."""

import re
import unicodedata
from pathlib import Path

from pydantic import BaseModel, ValidationError

from sd_resources.errors import InputError
from sd_resources.files import write_atomically

MAX_NAME_BYTES = 120


class Flight(BaseModel):
    """`digests` are those of the photos seen so far, by which the flight is recognised when it has moved."""

    name: str
    folder: str
    labels: str | None = None
    examples: str | None = None
    digests: list[str] = []


def safe_name(text: str) -> str:
    """A name that is safe as a partition key and as a folder."""
    name = re.sub(r"[^\w.-]+|\.{2,}", "_", unicodedata.normalize("NFC", text))
    name = name.encode()[:MAX_NAME_BYTES].decode(errors="ignore").strip("._-")
    if not name:
        raise InputError(f"{text!r} will not do as a flight's name. Give one with --name.")
    return name


class Registry:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.json"))

    def path_of(self, name: str) -> Path:
        return self.folder / f"{safe_name(name)}.json"

    def find(self, name: str) -> Flight | None:
        path = self.path_of(name)
        try:
            return Flight.model_validate_json(path.read_bytes()) if path.exists() else None
        except ValidationError as error:
            raise InputError(f"{path} is damaged. Delete it and run the flight's folder again.") from error

    def get(self, name: str) -> Flight:
        flight = self.find(name)
        if flight is None:
            known = ", ".join(self.names()) or "none yet"
            raise InputError(f"There is no flight {name} (known: {known}). `towerseg run FOLDER` adds one.")
        return flight

    def save(self, flight: Flight) -> None:
        write_atomically(self.path_of(flight.name), flight.model_dump_json(indent=1).encode())
