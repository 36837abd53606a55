"""A flight's results from Python."""

import os
from pathlib import Path

from sd_assets.delivery.exported import ExportedRun
from sd_resources.data_folder import DataFolder
from sd_resources.flights.registry import safe_name


def load_results(flight: str | Path, data: str | Path | None = None) -> ExportedRun:
    """The last run of a flight, given by its name in the data folder, or by the path of its export folder."""
    if isinstance(flight, Path) or "/" in flight or os.sep in flight:
        return ExportedRun(Path(flight).expanduser())
    return ExportedRun(DataFolder(data).exports / safe_name(flight))
