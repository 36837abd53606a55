"""Recorded scores that later runs must not fall from: one JSON file, with a part per flight."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from sd_assets.evaluation.assets import flight_evaluation
from sd_assets.evaluation.metrics import METRICS, pool
from sd_assets.graph.flight_run import FlightRun
from sd_resources.errors import InputError
from sd_resources.files import write_atomically

DEFAULT_FILE = "baseline.json"
Scores = dict[str, float]


class Baseline(BaseModel):
    scores: Scores
    photos: dict[str, Scores] = {}


FILE_FORMAT = TypeAdapter(dict[str, Baseline])


def scores_in(metrics: dict) -> Scores:
    return {name: round(metrics[name], 6) for name in METRICS if metrics.get(name) is not None}


def photo_scores(run: FlightRun) -> dict[str, Scores]:
    return {name: scores_in(pool([match])) for name, match in flight_evaluation(run).value.matches.items()}


def baseline_path(run: FlightRun) -> Path:
    return run.data.root / Path(run.settings.checks.baseline or DEFAULT_FILE).expanduser()


def read_baselines(path: Path) -> dict[str, Baseline]:
    try:
        return FILE_FORMAT.validate_json(path.read_text("utf-8-sig")) if path.exists() else {}
    except (ValidationError, UnicodeError, IsADirectoryError) as error:
        raise InputError(f"{path} is not a baseline. `towerseg check --record-baseline` writes one.") from error


def record_baseline(run: FlightRun) -> Path | None:
    """Keeps what the file holds of other flights. Gives None for a flight with no scores."""
    path, scores = baseline_path(run), scores_in(flight_evaluation(run).value.metrics)
    if not scores:
        return None
    baselines = read_baselines(path) | {run.flight.name: Baseline(scores=scores, photos=photo_scores(run))}
    write_atomically(path, FILE_FORMAT.dump_json(baselines, indent=1) + b"\n")
    return path
