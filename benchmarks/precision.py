"""Whether the default precision gives fp32's answers, on a labelled flight."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pycocotools import mask as coco_mask
from scipy.optimize import linear_sum_assignment

from benchmarks.bench import Bench, MismatchError, apart
from benchmarks.inputs import settings_of
from benchmarks.runs import run_flight
from sd_assets.delivery.exported import ExportedRun

LEAST_IOU, LARGEST_AP_GAP = 0.98, 0.01
SAME_OBJECT_IOU = 0.5


def precision(bench: Bench) -> Iterator[str]:
    """The open preset at default precision against fp32. Targets: a mean IoU of 0.98, and loose AP within 0.01."""
    if bench.flight is None:
        yield "Not measured: name a labelled flight with --flight FOLDER."
        return
    dtype, _ = apart(_reduced_dtype)
    if dtype == "float32":
        yield "Not measured: this device has no reduced precision, so its default is fp32."
        return
    (exact, exact_ap), (default, default_ap) = (_results(bench, bench.flight, each) for each in ("fp32", "auto"))
    ious = np.concatenate([matched_ious(exact[name], default[name]) for name in exact])
    if not len(ious):
        raise MismatchError("No mask was found in both precisions")
    counts = [sum(map(len, masks.values())) for masks in (exact, default)]
    yield f"{counts[0]} masks in float32 and {counts[1]} in {dtype}"
    yield f"{len(ious)} match, at a mean IoU of {ious.mean():.4f}"
    yield f"Loose AP {exact_ap:.3f} in float32 and {default_ap:.3f} in {dtype}"
    if ious.mean() < LEAST_IOU or abs(exact_ap - default_ap) > LARGEST_AP_GAP:
        raise MismatchError("The default precision does not give fp32's answers on this flight")


def matched_ious(first: list[dict], second: list[dict]) -> np.ndarray:
    """The IoUs of the best one-to-one pairing of two photos' RLEs, for the pairs that show the same object."""
    ious = np.reshape(coco_mask.iou(first, second, [False] * len(second)), (len(first), len(second)))
    paired = ious[linear_sum_assignment(ious, maximize=True)]
    return paired[paired >= SAME_OBJECT_IOU]


def _results(bench: Bench, flight: Path, precision: str) -> tuple[dict[str, list[dict]], float]:
    data = bench.scratch / f"data-{precision}"
    loose_ap = run_flight(data, flight, settings_of(bench, "open", precision)).metrics.get("loose_ap")
    if loose_ap is None:
        raise MismatchError(f"{flight} has no labels")
    [folder] = (data / "exports").iterdir()
    results = ExportedRun(folder).results
    return {
        photo.name: [mask.to_coco(photo.size_wh) for mask in found.masks if mask] for photo, found in results
    }, loose_ap


def _reduced_dtype() -> str:
    from sd_resources.models.runtime import compute_dtype

    return str(compute_dtype("reduced")).removeprefix("torch.")
