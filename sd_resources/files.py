"""Writing a file so that a reader, or a rerun after a crash, finds the old content or the new and nothing between."""

import uuid
from pathlib import Path

from upath import UPath


def write_atomically(path: Path | UPath, data: bytes) -> None:
    if not isinstance(path, Path):
        # An object store shows an object only once it is whole.
        path.write_bytes(data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
