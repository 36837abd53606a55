"""All that report.html says of a flight, as JSON values."""

from dataclasses import asdict
from typing import Any

from sd_assets.delivery.assets import run_info
from sd_assets.delivery.report.doubts import Row, doubtful_first
from sd_assets.delivery.report.photo_files import PhotoFiles, report_photos, whole
from sd_assets.evaluation.assets import flight_evaluation, scored_labels
from sd_assets.evaluation.matching import Match
from sd_assets.evaluation.metrics import precision_recall_curve
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.sampling import evenly_spaced
from sd_assets.graph.steps import PhotoStep
from sd_assets.intake.assets import labels, photos
from sd_resources.structures import Instances, Photo

CURVE_POINTS = 300


def flight_contents(run: FlightRun) -> dict[str, Any]:
    rows, evaluation = photo_rows(run, report_photos), flight_evaluation(run).value
    for name, labelled in scored_labels(run).items():
        rows[name]["labels"] = _against_labels(labelled, evaluation.matches[name])
    return run_info(run) | {
        "skipped": run.index(photos).notes["skipped"],
        "unmatched": run.index(labels).notes["unmatched"],
        "metrics": evaluation.metrics,
        "curve": _curve(list(evaluation.matches.values())),
        "photos": doubtful_first([rows[name] for name in sorted(rows)], run.settings.refine.min_score),
    }


def photo_rows(run: FlightRun, step: PhotoStep) -> dict[str, Row]:
    """By name, the failed photos included. `step` gives `PhotoFiles`."""
    failed: dict[str, Row] = {
        name: {"name": name, "scores": [], "failure": why} for name, why in run.failures(step).items()
    }
    return failed | {photo.name: _photo_row(photo, run.value(step, photo)) for photo in run.photos(step)}


def _photo_row(photo: Photo, files: PhotoFiles) -> Row:
    return {"name": photo.name, "size": photo.size_wh, "camera": asdict(photo.camera), **files.facts}


def _against_labels(labelled: Instances, match: Match) -> dict[str, Any]:
    return {
        "boxes": whole(labelled.xyxy),
        "classes": labelled.classes,
        **{name: match[name] for name in ("verdicts", "label_verdicts")},
        "hits": match["verdicts"].count("hit"),
        "false_alarms": match["verdicts"].count("false alarm"),
        "misses": match["label_verdicts"].count("missed"),
    }


def _curve(matches: list[Match]) -> dict[str, Any]:
    curve = precision_recall_curve(matches)
    points = list(zip(curve["recall"], curve["precision"], curve["scores"], strict=True))
    return {"iou": curve["iou"], "points": evenly_spaced(points, CURVE_POINTS)}
