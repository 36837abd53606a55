"""Where a flight stands under the settings in towerseg.toml."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from upath import UPath

from sd_assets.graph.checks import findings_of
from sd_assets.graph.freshness import last_made_otherwise, noted_errors, outdated_steps
from sd_assets.pipeline import LAST_STEP, Request
from sd_assets.wording import describe
from sd_resources.errors import InputError


class FlightStatus(NamedTuple):
    """`outdated` names the assets that a run would bring up to date."""

    state: Literal["current", "outdated", "failed"]
    detail: str
    outdated: tuple[str, ...] = ()


def flight_status(request: Request, flight: str) -> FlightStatus:
    try:
        run = request.open(flight)
        outdated = tuple(step.name for step in outdated_steps(run, LAST_STEP.lineage))
    except (InputError, OSError) as error:
        return FlightStatus("failed", describe(error))
    if errors := noted_errors(run):
        return FlightStatus("failed", "; ".join(f"{step}: {why}" for step, why in errors.items()), outdated)
    if outdated:
        return FlightStatus("outdated", ", ".join(outdated) if run.indexes else "every asset", outdated)
    if last_made_otherwise(run, LAST_STEP):
        return FlightStatus("outdated", "the exports show a run with other settings", (LAST_STEP.name,))
    if not (run.data.exports / flight).is_dir():
        return FlightStatus("outdated", "the exports have been removed", (LAST_STEP.name,))

    findings = findings_of(run.indexes)
    remarks = [finding.message for finding in findings.values() if not finding.ok]
    failed = run.failures(LAST_STEP) or any(finding.status == "failed" for finding in findings.values())
    return FlightStatus("failed" if failed else "current", "; ".join(remarks) or f"{len(run.photos(LAST_STEP))} photos")


def store_bytes(root: UPath) -> int:
    if not root.exists():
        return 0
    # fsspec takes several times as long over a local folder.
    return _folder_bytes(str(root)) if isinstance(root, Path) else root.fs.du(root.path)


def _folder_bytes(folder: str) -> int:
    total = 0
    with os.scandir(folder) as entries:
        for entry in entries:
            # A run or gc may be removing files.
            with suppress(FileNotFoundError):
                total += _folder_bytes(entry.path) if entry.is_dir(follow_symlinks=False) else entry.stat().st_size
    return total
