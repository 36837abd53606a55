"""The files that people take away."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from sd_assets.delivery.exported import INSTANCES, photo_details
from sd_assets.delivery.format_folders import set_outdated_aside, write_formats
from sd_assets.delivery.formats import WRITERS
from sd_assets.delivery.formats.coco import coco_dataset
from sd_assets.delivery.formats.results import LazyResults, Results
from sd_assets.delivery.publishing import Files, Outbox
from sd_assets.delivery.sheets import step_sheet
from sd_assets.evaluation.assets import evaluation, flight_evaluation
from sd_assets.evaluation.metrics import pool
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import PhotoStep, flight_step
from sd_assets.segmentation.assets import masks
from sd_resources.digests import digest_of
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index

METRICS, CONTACT_SHEET = "metrics.json", "contact_sheet.jpg"
SHEET_PHOTOS = 9

Extras = dict[str, Callable[[], bytes]]
"""Further files, by name."""


def flight_results(run: FlightRun, step: PhotoStep) -> Results:
    return LazyResults(run.photos(step), partial(run.value, step))


def run_info(run: FlightRun) -> dict[str, Any]:
    """What the results were made with."""
    settings = run.settings.model_dump(mode="json", exclude={"exports", "checks", "lines"})
    return {"flight": run.flight.name, "sample": run.sample, "settings": settings}


@flight_step(
    group="delivery", deps=(masks, evaluation), reads=lambda settings: {"exports": settings.exports}, code_version=2
)
def exports(run: FlightRun) -> Index:
    """One folder per flight: instances.json, metrics.json, a contact sheet, and the formats that were asked for."""
    info = run_info(run) | {"failed": run.failures(masks)}
    metrics: Extras = {METRICS: partial(_metrics_file, run, info)}
    return export_masks(run, masks, run.data.exports / run.flight.name, info, metrics, run.inputs_of(exports))


def export_masks(
    run: FlightRun, step: PhotoStep, folder: Path, info: dict[str, Any], extras: Extras, inputs: Any = None
) -> Index:
    """Exports a step's instances. `inputs` is whatever else the `extras` depend on."""
    photos, results = run.photos(step), partial(flight_results, run, step)
    fingerprint = digest_of(exports.code_version, run.index(step).data_version, list(map(photo_details, photos)))
    files = partial(_standard_files, run, step, info | {"fingerprint": fingerprint}, extras)
    made = FlightEntry(run.store, "exports", [fingerprint, inputs, info], Files, files)
    outbox = Outbox(folder)
    with outbox.lock:
        write_formats(outbox, run.settings.exports.formats, fingerprint, results)
        set_outdated_aside(outbox, WRITERS, fingerprint)
        for name in (INSTANCES, *extras, CONTACT_SHEET):
            outbox.put_file(name, made.entry.digest, lambda name=name: made.value.contents[name])  # type: ignore[misc]
    return Index.of_whole(made, len(photos), notes=made.summary["facts"] | {"folder": str(outbox.folder)})


def _standard_files(run: FlightRun, step: PhotoStep, info: dict[str, Any], extras: Extras) -> Files:
    dataset = coco_dataset(flight_results(run, step), info)
    for image, photo in zip(dataset["images"], run.photos(step), strict=True):
        image |= photo_details(photo)
    contents = {INSTANCES: json.dumps(dataset).encode(), CONTACT_SHEET: step_sheet(run, step, SHEET_PHOTOS)}
    return Files({"instances": len(dataset["annotations"])}, contents | {name: make() for name, make in extras.items()})


def _metrics_file(run: FlightRun, info: dict[str, Any]) -> bytes:
    scores = flight_evaluation(run).value
    metrics = info | {
        "metrics": scores.metrics,
        "photos": {name: pool([match]) for name, match in scores.matches.items()},
    }
    if not scores.metrics:
        metrics["note"] = "No photo of this flight is labelled, so it has no scores."
    return json.dumps(metrics, indent=1).encode()
