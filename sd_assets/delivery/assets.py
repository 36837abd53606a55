"""The files that people take away."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from sd_assets.delivery.formats import WRITERS
from sd_assets.delivery.formats.coco import coco_dataset
from sd_assets.delivery.formats.results import Results
from sd_assets.delivery.publishing import Files, Outbox
from sd_assets.delivery.sheets import step_sheet
from sd_assets.evaluation.assets import evaluation, flight_evaluation
from sd_assets.evaluation.metrics import pool
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import flight_step
from sd_assets.segmentation.assets import masks
from sd_resources.digests import digest_of
from sd_resources.settings.schema import ExportFormat
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index

INSTANCES, METRICS, CONTACT_SHEET = "instances.json", "metrics.json", "contact_sheet.jpg"
SHEET_PHOTOS = 9


def flight_results(run: FlightRun) -> Results:
    return [(photo, run.value(masks, photo)) for photo in run.photos(masks)]


def run_info(run: FlightRun) -> dict[str, Any]:
    """What the results were made with."""
    settings = run.settings.model_dump(mode="json", exclude={"exports", "checks"})
    return {"flight": run.flight.name, "sample": run.sample, "settings": settings}


def _standard_files(run: FlightRun) -> Files:
    scores = flight_evaluation(run).value
    metrics = run_info(run) | {
        "metrics": scores.metrics,
        "photos": {name: pool([match]) for name, match in scores.matches.items()},
        "failed": run.failures(masks),
    }
    if not scores.metrics:
        metrics["note"] = "No photo of this flight is labelled, so it has no scores."
    dataset = coco_dataset(flight_results(run), run_info(run))
    return Files(
        {"instances": len(dataset["annotations"])},
        {
            INSTANCES: json.dumps(dataset).encode(),
            METRICS: json.dumps(metrics, indent=1).encode(),
            CONTACT_SHEET: step_sheet(run, masks, SHEET_PHOTOS),
        },
    )


def write_formats(run: FlightRun, formats: Sequence[ExportFormat]) -> None:
    """Each format in a folder of its name. They are bulky, so the store keeps no copy."""

    def fill(name: ExportFormat, folder: Path) -> None:
        WRITERS[name](flight_results(run), folder)

    outbox = Outbox(run.data.exports / run.flight.name)
    cameras = [vars(photo.camera) for photo in run.photos(masks)]
    key = digest_of(exports.code_version, run.index(masks).data_version, cameras)
    with outbox.lock:
        for name in formats:
            outbox.put_folder(name, key, partial(fill, name))


@flight_step(group="delivery", deps=(masks, evaluation), reads=lambda settings: {"exports": settings.exports})
def exports(run: FlightRun) -> Index:
    """One folder per flight: instances.json, metrics.json, a contact sheet, and the formats that were asked for."""
    inputs = [exports.code_version, run.inputs_of(exports), run_info(run), run.failures(masks)]
    made = FlightEntry(run.store, "exports", inputs, Files, partial(_standard_files, run))
    outbox = Outbox(run.data.exports / run.flight.name)
    with outbox.lock:
        for name in (INSTANCES, METRICS, CONTACT_SHEET):
            outbox.put_file(name, made.entry.digest, lambda name=name: made.value.contents[name])  # type: ignore[misc]
    write_formats(run, run.settings.exports.formats)
    return Index.of_whole(made, len(run.photos(masks)), notes=made.summary["facts"] | {"folder": str(outbox.folder)})
