"""Writing a file so that a reader, or a rerun after a crash, finds the old content or the new and nothing between."""

import uuid
from pathlib import Path

from upath import UPath

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path | UPath, data: bytes) -> None:
    if not isinstance(path, Path):
        # An object store shows an object only once it is whole.
        path.fs.pipe_file(path.path, data)
        return
    try:
        _write_and_rename(path, data)
    except FileNotFoundError:
        # gc may remove an empty folder just as it is made.
        _write_and_rename(path, data)


def _write_and_rename(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)  # A full disk's error names no file.
        raise
    finally:
        partial.unlink(missing_ok=True)
