"""A full disk as one error. Dagster's database lies on it too, and would complain in SQL after every event."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import Any

from sd_resources.errors import InputError

COMPLAINT = "Exception while writing logger call to event log"
PROBE_BYTES = 2**20


@contextmanager
def naming_a_full_disk(folder: Path) -> Iterator[None]:
    try:
        with redirect_stderr(_WithoutComplaints(sys.stderr)):
            yield
    except (InputError, OSError):
        raise
    except Exception:
        _try_writing(folder)
        raise


def _try_writing(folder: Path) -> None:
    """SQLite says only "disk I/O error", where the system says why."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(bytes(PROBE_BYTES))
    except OSError as error:
        error.filename = str(folder)
        raise


class _WithoutComplaints:
    """Dagster writes them straight to stderr, and then raises the error all the same."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        return len(text) if text.startswith(COMPLAINT) else self._stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
