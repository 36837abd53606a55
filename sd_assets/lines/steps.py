"""The steps that take a flight through a trained model, to exports and a report of their own."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sd_assets.delivery.assets import export_masks
from sd_assets.delivery.pictures import overlay
from sd_assets.delivery.report.contents import photo_rows
from sd_assets.delivery.report.outlines import outline
from sd_assets.delivery.report.photo_files import THUMBNAIL_SIDE, PhotoFiles, as_file, file_names, photo_files
from sd_assets.delivery.report.publishing import publish_report
from sd_assets.delivery.sheets import shrunk
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import flight_step, photo_step
from sd_assets.intake.assets import photos
from sd_assets.intake.previews import PREVIEW, Preview
from sd_assets.lines.masks import masks_recipe
from sd_resources.models.lines.card import best_round, read_card
from sd_resources.settings import Settings
from sd_resources.store.indexes import Index
from sd_resources.store.recipes import OnDemand, Recipe
from sd_resources.structures import Instances, Photo, Size

GROUP = "lines"
OUTLINE_CELLS = 4096
"""Enough for a wire to stay in one piece."""


def _draw(rgb: np.ndarray, size_wh: Size, instances: Instances) -> np.ndarray:
    return overlay(rgb, instances)


@photo_step(group=GROUP, deps=(photos,), picture=_draw)
def line_masks(settings: Settings) -> Recipe:
    """One entry per photo: a mask of each class of the line model, at full resolution."""
    return masks_recipe(settings.lines)


@flight_step(group=GROUP, deps=(line_masks,), reads=lambda settings: {"exports": settings.exports})
def line_exports(run: FlightRun) -> Index:
    """One folder per flight, lines/: instances.json, a contact sheet, and the formats that were asked for."""
    return export_masks(run, line_masks, _folder(run), _info(run), {})


@photo_step(group=GROUP, deps=(line_masks,))
def line_report_photos(settings: Settings) -> Recipe:
    """The part of `line_report` that is made per photo. It is no asset of its own."""
    pictures = {kind: OnDemand(recipe) for kind, recipe in _pictures(settings).items()}
    return Recipe("report_photos", describe_lines, {"instances": line_masks(settings), **pictures})


@flight_step(group=GROUP, deps=(line_masks, line_exports))
def line_report(run: FlightRun) -> Index:
    """One page per flight, lines/report.html: every photo with its masks, those where nothing was found first."""
    run.indexes[line_report_photos.name] = run.for_each_photo(line_report_photos)
    info: dict[str, Any] = _info(run) | {"skipped": run.index(photos).notes["skipped"], "unmatched": []}
    inputs = [line_report.code_version, run.inputs_of(line_report), info]
    contents = partial(_contents, run, info)
    return publish_report(run, line_report_photos, _pictures(run.settings), _folder(run), contents, inputs)


def draw_lines(photo: Photo, preview: Callable[[], Preview], instances: Instances) -> Preview:
    return as_file(overlay(shrunk(preview(), photo, THUMBNAIL_SIDE), instances))


def describe_lines(photo: Photo, instances: Instances, **pictures: Callable[[], Preview]) -> PhotoFiles:
    masks = list(filter(None, instances.masks))
    shapes = {"outlines": [outline(mask, OUTLINE_CELLS) for mask in masks]}
    shares = [mask.area / math.prod(photo.size_wh) for mask in masks]
    return photo_files(instances, file_names(pictures), shapes, shares=shares)


def _pictures(settings: Settings) -> dict[str, Recipe]:
    sources = {"preview": OnDemand(PREVIEW), "instances": line_masks(settings)}
    return {"preview": PREVIEW, "thumbnail": Recipe("report_pictures", draw_lines, sources)}


def _folder(run: FlightRun) -> Path:
    return run.data.exports / run.flight.name / "lines"


def _info(run: FlightRun) -> dict[str, Any]:
    path = Path(run.settings.lines.model)
    card, used = read_card(path), run.settings.lines.model_dump(include={"precision", "tile", "scale"})
    iou = best_round(card.history).iou if card.history else None
    return {
        "flight": run.flight.name,
        "sample": run.sample,
        "settings": {"lines": {"model": path.name, **used}},
        "lines": {"network": card.network, "classes": card.classes, "run": card.run, "validation_iou": iou},
        "failed": run.failures(line_masks),
    }


def _contents(run: FlightRun, info: dict[str, Any]) -> dict[str, Any]:
    rows = [
        row | {"number": number, "doubt": "failed" if "failure" in row else None if row["scores"] else "no_lines"}
        for number, (_, row) in enumerate(sorted(photo_rows(run, line_report_photos).items()))
    ]
    return info | {"photos": sorted(rows, key=lambda row: ("failed", "no_lines", None).index(row["doubt"]))}
