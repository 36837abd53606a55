"""report.html, and beside it a folder of files that are named after their content."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from sd_assets.delivery.publishing import Files, Outbox
from sd_assets.delivery.report.rendering import FILES_FOLDER, page_sources, render
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import PhotoStep
from sd_resources.files import write_atomically
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index
from sd_resources.store.recipes import Recipe

REPORT, FILE_LIST = "report.html", "files.json"

Contents = Callable[[], dict[str, Any]]


def publish_report(
    run: FlightRun, step: PhotoStep, pictures: dict[str, Recipe], folder: Path, contents: Contents, inputs: Any
) -> Index:
    """`step` has given each photo's `PhotoFiles`. `inputs` is whatever else the `contents` depend on."""
    index = run.index(step)
    key = [page_sources(), index.data_version, inputs]
    made = FlightEntry(run.store, "report", key, Files, partial(_report_files, contents))
    outbox, by_name = Outbox(folder), {photo.name: photo for photo in run.photos(step)}
    with outbox.lock:
        beside = folder / FILES_FOLDER
        beside.mkdir(exist_ok=True)
        present, wanted = set(os.listdir(beside)), json.loads(made.value.contents[FILE_LIST])  # noqa: PTH208
        for file in wanted.keys() - present:
            name, kind = wanted[file]
            cache = run.cache(by_name[name], step)
            content = cache.value(pictures[kind]).jpeg if kind in pictures else cache.value(run.recipe(step)).script
            write_atomically(beside / file, content.tobytes())
        outbox.put_file(REPORT, made.entry.digest, lambda: made.value.contents[REPORT])
        for stale in present - wanted.keys():
            if stale.endswith((".jpg", ".js", ".partial")):
                (beside / stale).unlink()
    return index.model_copy(update={"whole": [made.entry], "notes": {"path": str(folder / REPORT)}})


def _report_files(make_contents: Contents) -> Files:
    """The page, and for each file beside it the photo and the kind that it shows."""
    contents = make_contents()
    sources = {file: (row["name"], kind) for row in contents["photos"] for kind, file in row.get("files", {}).items()}
    return Files({}, {REPORT: render(contents), FILE_LIST: json.dumps(sources).encode()})
