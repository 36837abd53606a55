"""A whole run of a flight, through Dagster, in a process of its own."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import MismatchError, apart
from sd_assets.cli.running import register
from sd_assets.conditioning.assets import views
from sd_assets.detection.assets import scored_boxes
from sd_assets.graph.sampling import evenly_spaced
from sd_assets.pipeline import LAST_STEP, Request
from sd_resources.data_folder import DataFolder

PEEKED_PHOTOS = 30


@dataclass(frozen=True)
class Run:
    """`seconds` go by asset. `views` and `instances` are means per photo, and `scores` a row per photo."""

    photos: int
    seconds: dict[str, float]
    views: float
    instances: float
    scores: list[np.ndarray]
    metrics: dict[str, Any]
    peak: float = 0

    def keeping(self, instances: int) -> dict[str, Any]:
        """The settings under which its photos would have this many instances on average, or all that they can."""
        best = np.sort(np.concatenate(self.scores))[::-1][: instances * len(self.scores)]
        return {"refine": {"enabled": False, "min_score": float(best[-1])}}


def run_flight(data: Path, folder: Path, settings: dict[str, Any], with_models: bool = False) -> Run:
    """`with_models` imports their libraries first, so that no asset's time includes that."""
    fields, peak = apart(_run, data, folder, settings, with_models)
    return Run(**fields, peak=peak)


def _run(data: Path, folder: Path, settings: dict[str, Any], with_models: bool) -> dict[str, Any]:
    from sd_assets.launching import materialize

    for module in ("dinov2", "dpt", "sam") if with_models else ():
        import_module(f"sd_resources.models.{module}")
    request = Request(DataFolder(data), settings)
    [name] = register(request, [str(folder)])
    indexes, run = materialize(request, name), request.open(name)
    run.indexes = indexes
    if failures := run.failures(LAST_STEP):
        raise MismatchError(f"Photos failed: {failures}")
    photos = run.photos(LAST_STEP)
    peeked = evenly_spaced(photos, PEEKED_PHOTOS)
    return {
        "photos": len(photos),
        "seconds": {asset: index.seconds for asset, index in indexes.items()},
        "views": np.mean([len(run.value(views, photo).views) for photo in peeked]),
        "instances": indexes["exports"].notes["instances"] / len(photos),
        "scores": [run.value(scored_boxes, photo).scores for photo in peeked],
        "metrics": indexes["evaluation"].notes["metrics"],
    }
