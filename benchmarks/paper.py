"""The `paper` preset against the stock recipe."""

from collections.abc import Iterator
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco_mask

from benchmarks.bench import Bench, MismatchError, apart
from benchmarks.inputs import BOXES, ROLES, given_boxes, rendered_photos, settings_of
from benchmarks.stock_process import time_stock
from benchmarks.timings import Timings, side_by_side
from sd_resources.models import registry
from sd_resources.settings import Settings
from sd_resources.settings.loading import resolve_settings

LEAST_IOU = 0.98
# The rules do their work but drop nothing, or random weights would decide how many masks there are.
EVERY_BOX = {"refine": {"max_size": 1, "max_containment": 1, "min_depth": 0}}


def paper(bench: Bench) -> Iterator[str]:
    """The paper preset at default precision against the stock recipe. Target: 2, on a CPU with bf16."""
    yield from _compared(bench, "auto")


def reduced(bench: Bench) -> Iterator[str]:
    """The same with reduced precision for every model. Target: 3."""
    if set(_ours(bench, "auto").precisions.values()) == {"float32"}:
        yield "Not measured: this device has no reduced precision, so it would repeat the row `paper`."
        return
    kinds = {role: getattr(_settings(bench, "auto"), role).kind for role in ROLES["paper"]}
    unverified = [kind for role, kind in kinds.items() if not registry.KINDS[role][kind].reduced]  # type: ignore[index]
    yield f"Unverified in reduced precision: {', '.join(unverified)}"
    yield from _compared(bench, "reduced")


def outside(bench: Bench) -> Iterator[str]:
    """The row `paper`, counting only what lies outside the networks. Target: 8."""
    stock, ours = stock_side(bench)[0].outside / bench.photos, _ours(bench, "auto").outside / bench.photos
    yield f"stock {stock:.2f} s, towerseg {ours:.2f} s: {stock / ours:.1f} times as fast"


@cache
def stock_side(bench: Bench) -> tuple[Timings, float]:
    settings = _settings(bench, "auto")
    weights = {role: registry.fetch(role, getattr(settings, role)) for role in ROLES["paper"]}  # type: ignore[arg-type]
    return apart(time_stock, bench, weights, settings.model_dump(), _boxes(bench))


def mean_and_least_iou(first: list[Any], second: list[Any]) -> tuple[float, float]:
    ious = np.diagonal(coco_mask.iou(first, second, [False] * len(second)))
    return float(ious.mean()), float(ious.min())


def _compared(bench: Bench, precision: str) -> Iterator[str]:
    (stock, stock_peak), ours = stock_side(bench), _ours(bench, precision)
    yield from side_by_side(stock, ours, bench.photos, settings_of(bench, "paper"))
    if not len(stock.masks) == len(ours.masks) == BOXES * bench.photos:
        raise MismatchError(f"The stock recipe gave {len(stock.masks)} masks and towerseg {len(ours.masks)}")
    mean, least = mean_and_least_iou(stock.masks, ours.masks)
    yield f"The stock recipe's peak memory: {stock_peak:.1f} GB"
    yield f"IoU of the two sides' masks, from the same {BOXES} boxes: {mean:.4f} on average, {least:.4f} at least"
    yield f"IoU of their priors: {mean_and_least_iou(stock.priors, ours.priors)[0]:.4f}"
    if mean < LEAST_IOU:
        raise MismatchError(f"The two sides' masks must agree to a mean IoU of {LEAST_IOU}")
    yield f"speedup {stock.total / ours.total:.2f}"


@cache
def _ours(bench: Bench, precision: str) -> Timings:
    from benchmarks.ours import time_ours

    return apart(time_ours, _settings(bench, precision), bench.scratch / precision, _boxes(bench))[0]


def _settings(bench: Bench, precision: str) -> Settings:
    return resolve_settings(settings_of(bench, "paper", precision), EVERY_BOX)


def _boxes(bench: Bench) -> list[tuple[Path, np.ndarray]]:
    return [(photo, given_boxes(photo)) for photo in islice(cycle(rendered_photos(bench)), bench.photos)]
