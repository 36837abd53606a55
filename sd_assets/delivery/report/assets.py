"""The report: report.html, and beside it a folder of files that are named after their content."""

import json
import os
from functools import partial
from pathlib import Path

from sd_assets.delivery.assets import exports, run_info
from sd_assets.delivery.publishing import Files, Outbox
from sd_assets.delivery.report.contents import flight_contents
from sd_assets.delivery.report.photo_files import picture_recipes, report_photos
from sd_assets.delivery.report.rendering import FILES_FOLDER, page_sources, render
from sd_assets.evaluation.assets import evaluation
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import flight_step
from sd_assets.intake.assets import labels, photos
from sd_assets.segmentation.assets import masks
from sd_resources.files import write_atomically
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index

REPORT, FILE_LIST = "report.html", "files.json"


# It follows `exports` so that a flight has one last step, which vouches for all the others.
@flight_step(group="delivery", deps=(masks, evaluation, exports), reads=report_photos.own_settings)
def report(run: FlightRun) -> Index:
    """One page per flight, report.html: a summary, a gallery with doubtful photos first, and every stage of each."""
    index = run.indexes[report_photos.name] = run.for_each_photo(report_photos)
    outside = [run_info(run), run.failures(report_photos), run.index(photos).notes, run.index(labels).data_version]
    inputs = [report.code_version, page_sources(), run.inputs_of(report), index.data_version, outside]
    made = FlightEntry(run.store, "report", inputs, Files, partial(_report_files, run))
    outbox = Outbox(run.data.exports / run.flight.name)
    with outbox.lock:
        folder = outbox.folder / FILES_FOLDER
        folder.mkdir(exist_ok=True)
        present, wanted = set(os.listdir(folder)), json.loads(made.value.contents[FILE_LIST])  # noqa: PTH208
        _write_photo_files(run, folder, {file: source for file, source in wanted.items() if file not in present})
        outbox.put_file(REPORT, made.entry.digest, lambda: made.value.contents[REPORT])
        for stale in present - wanted.keys():
            if stale.endswith((".jpg", ".js", ".partial")):
                (folder / stale).unlink()
    return index.model_copy(update={"whole": [made.entry], "notes": {"path": str(outbox.folder / REPORT)}})


def _report_files(run: FlightRun) -> Files:
    """The page, and for each file beside it the photo and the kind that it shows."""
    contents = flight_contents(run)
    sources = {file: (row["name"], kind) for row in contents["photos"] for kind, file in row.get("files", {}).items()}
    return Files({}, {REPORT: render(contents), FILE_LIST: json.dumps(sources).encode()})


def _write_photo_files(run: FlightRun, folder: Path, sources: dict[str, list[str]]) -> None:
    by_name, pictures = {photo.name: photo for photo in run.photos(masks)}, picture_recipes(run.settings)
    for file, (name, kind) in sources.items():
        if kind in pictures:
            content = run.cache(by_name[name], masks).value(pictures[kind]).jpeg
        else:
            content = run.value(report_photos, by_name[name]).script
        write_atomically(folder / file, content.tobytes())
