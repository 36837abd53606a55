"""A folder per export format. They are bulky, so the store keeps no copy; each says which results it shows."""

import logging
import uuid
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from sd_assets.delivery.formats import WRITERS, Results
from sd_assets.delivery.publishing import Outbox
from sd_resources.settings.schema import ExportFormat

FINGERPRINT_FILE = ".towerseg-results"

logger = logging.getLogger("towerseg")


def write_formats(
    outbox: Outbox, formats: Iterable[ExportFormat], fingerprint: str, results: Callable[[], Results]
) -> None:
    """Writes those that are missing, were touched, or show other results."""

    def fill(name: ExportFormat, folder: Path) -> None:
        WRITERS[name](results(), folder)
        (folder / FINGERPRINT_FILE).write_text(fingerprint)

    for name in formats:
        outbox.put_folder(name, fingerprint, partial(fill, name))


def set_outdated_aside(outbox: Outbox, formats: Iterable[ExportFormat], fingerprint: str) -> None:
    """Renames those that show other results. None is deleted, since someone may have worked in it."""
    for name in formats:
        folder = outbox.folder / name
        if (folder / FINGERPRINT_FILE).exists() and (folder / FINGERPRINT_FILE).read_bytes() != fingerprint.encode():
            aside = folder.rename(outbox.folder / f"{name}-outdated-{uuid.uuid4().hex[:6]}")
            logger.info("The %s export shows an earlier run, so it is now %s", name, aside)
