"""What Dagster shows of a step's result."""

import base64
import io
import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import dagster as dg
from PIL import Image
from pydantic_core import to_json

from sd_assets.delivery.sheets import step_sheet
from sd_assets.graph.checks import Finding
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.sampling import evenly_spaced
from sd_assets.graph.steps import PhotoStep, Step
from sd_resources.errors import PhotoError
from sd_resources.store.cache import FlightEntry
from sd_resources.structures.records import PlainRecord

SHEET_PHOTOS = 4
# Every materialization puts its sheet into Dagster's database.
SHEET_SIDE, SHEET_QUALITY = 720, 60
MAX_PHOTOS_NAMED = 200


@dataclass(frozen=True)
class _Sheet(PlainRecord):
    markdown: str


def step_metadata(run: FlightRun, step: Step) -> dict[str, Any]:
    """Numbers stay numbers, so that Dagster plots them across flights."""
    index = run.index(step)
    facts = index.notes | index.notes.get("metrics", {})
    metadata: dict[str, Any] = {}
    if isinstance(step, PhotoStep) and step.picture and index.entries:
        # A flight whose photos have been taken away can still be refined.
        with suppress(PhotoError):
            metadata["preview"] = dg.MetadataValue.md(_sheet(run, step).markdown)
    metadata |= index.counts | {name: fact for name, fact in facts.items() if isinstance(fact, int | float | str)}
    metadata["settings"] = dg.MetadataValue.json(json.loads(to_json(step.own_settings(run.settings))))
    return metadata | ({"sample": run.sample} if run.sample else {})


def check_result(name: str, finding: Finding) -> dg.AssetCheckResult:
    named = {"photos": "; ".join(finding.photo_lines(MAX_PHOTOS_NAMED))} if finding.photos else {}
    return dg.AssetCheckResult(
        check_name=name,
        passed=finding.ok,
        severity=dg.AssetCheckSeverity.WARN if finding.status == "warning" else dg.AssetCheckSeverity.ERROR,
        description=finding.message,
        metadata={"photos_at_fault": len(finding.photos), **named},
    )


def _sheet(run: FlightRun, step: PhotoStep) -> _Sheet:
    def draw() -> _Sheet:
        sheet, jpeg = Image.open(io.BytesIO(step_sheet(run, step, SHEET_PHOTOS))), io.BytesIO()
        sheet.thumbnail((SHEET_SIDE, SHEET_SIDE))
        sheet.save(jpeg, "JPEG", quality=SHEET_QUALITY)
        return _Sheet(f"![{step.name}](data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()})")

    entries = run.index(step).entries
    shown = [
        (each.name, each.digest, entries[each.name].digest) for each in evenly_spaced(run.photos(step), SHEET_PHOTOS)
    ]
    return FlightEntry(run.store, "sheets", [step.name, shown], _Sheet, draw).value
