"""The files that people take away."""

import json
from functools import partial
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
from sd_assets.graph.steps import flight_step
from sd_assets.segmentation.assets import masks
from sd_resources.digests import digest_of
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index

METRICS, CONTACT_SHEET = "metrics.json", "contact_sheet.jpg"
SHEET_PHOTOS = 9


def flight_results(run: FlightRun) -> Results:
    return LazyResults(run.photos(masks), partial(run.value, masks))


def run_info(run: FlightRun) -> dict[str, Any]:
    """What the results were made with."""
    settings = run.settings.model_dump(mode="json", exclude={"exports", "checks", "lines"})
    return {"flight": run.flight.name, "sample": run.sample, "settings": settings}


@flight_step(
    group="delivery", deps=(masks, evaluation), reads=lambda settings: {"exports": settings.exports}, code_version=2
)
def exports(run: FlightRun) -> Index:
    """One folder per flight: instances.json, metrics.json, a contact sheet, and the formats that were asked for."""
    photos, formats = run.photos(masks), run.settings.exports.formats
    fingerprint = digest_of(exports.code_version, run.index(masks).data_version, list(map(photo_details, photos)))
    inputs = [fingerprint, run.inputs_of(exports), run_info(run), run.failures(masks)]
    made = FlightEntry(run.store, "exports", inputs, Files, partial(_standard_files, run, fingerprint))
    outbox = Outbox(run.data.exports / run.flight.name)
    with outbox.lock:
        write_formats(outbox, formats, fingerprint, partial(flight_results, run))
        set_outdated_aside(outbox, WRITERS, fingerprint)
        for name in (INSTANCES, METRICS, CONTACT_SHEET):
            outbox.put_file(name, made.entry.digest, lambda name=name: made.value.contents[name])  # type: ignore[misc]
    return Index.of_whole(made, len(photos), notes=made.summary["facts"] | {"folder": str(outbox.folder)})


def _standard_files(run: FlightRun, fingerprint: str) -> Files:
    info, scores = run_info(run) | {"failed": run.failures(masks)}, flight_evaluation(run).value
    metrics = info | {
        "metrics": scores.metrics,
        "photos": {name: pool([match]) for name, match in scores.matches.items()},
    }
    if not scores.metrics:
        metrics["note"] = "No photo of this flight is labelled, so it has no scores."
    dataset = coco_dataset(flight_results(run), info | {"fingerprint": fingerprint})
    for image, photo in zip(dataset["images"], run.photos(masks), strict=True):
        image |= photo_details(photo)
    return Files(
        {"instances": len(dataset["annotations"])},
        {
            INSTANCES: json.dumps(dataset).encode(),
            METRICS: json.dumps(metrics, indent=1).encode(),
            CONTACT_SHEET: step_sheet(run, masks, SHEET_PHOTOS),
        },
    )
