"""The paper's protocol: choose the thresholds by F1 on validation photos, then score the test photos."""

import logging
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from sd_assets.evaluation.assets import evaluation
from sd_assets.evaluation.metrics import pool
from sd_assets.intake.assets import photos as photos_step
from sd_assets.pipeline import Request
from sd_assets.studies.candidate_masks import load_trials
from sd_assets.studies.search import (
    MAX_RECOVERY_VALUES,
    RECOVERY,
    Axes,
    Grid,
    current_values,
    grid_axes,
    search_refinement,
)
from sd_assets.studies.split import Photos, split_photos
from sd_assets.studies.variants import Study, changed
from sd_resources.errors import InputError
from sd_resources.settings import Settings
from sd_resources.structures import Instances

logger = logging.getLogger("towerseg")

Labels = dict[str, dict[str, Instances]]
"""By flight and photo."""


def tune(
    request: Request,
    flights: Sequence[str] = (),
    preset: str = "",
    validation_flights: Sequence[str] = (),
    recovery_count: int = MAX_RECOVERY_VALUES,
) -> dict[str, Any]:
    """The split, the current and the chosen values, each threshold's effect, and the scores before and after."""
    study = Study("tuning", request)
    before = {flight: study.settings(flight, preset) for flight in study.flights(flights)}
    base = _common_settings(before)
    labels = {flight: study.labels(flight, settings) for flight, settings in before.items()}
    split = split_photos({flight: list(photos) for flight, photos in labels.items()}, validation_flights)
    # The search is handed these labels and no others.
    shown = {flight: {name: labels[flight][name] for name in names} for flight, names in split.validation.items()}
    on_masks = all(None not in each.masks for photos in shown.values() for each in photos.values())

    axes = grid_axes(base, recovery_count if _reads_recovery(base) else 1)
    grid = _search(study, before, shown, on_masks, axes)
    current = current_values(base)
    chosen = grid.best(current)

    after = {flight: changed(settings, chosen) for flight, settings in before.items()}
    scores = {
        part: {"before": _scores(study, before, photos), "after": _scores(study, after, photos)}
        for part, photos in split._asdict().items()
    }
    study.pin()
    return {
        "preset": base.preset,
        "split": split._asdict(),
        "objective": "f1" if on_masks else "loose_f1",
        "settings_tried": grid.f1.size,
        "current": current,
        "chosen": chosen,
        "validation_f1": {"current": grid.at(current), "chosen": grid.at(chosen)},
        "effects": grid.effects(chosen),
        "scores": scores,
        "failed": study.failures,
    }


def _common_settings(by_flight: dict[str, Settings]) -> Settings:
    """The first flight's, once it is clear that one set of thresholds means the same to all."""
    (first, base), *others = by_flight.items()
    for flight, settings in others:
        if any(attrgetter(key)(settings) != attrgetter(key)(base) for key in ("preset", "refine", RECOVERY)):
            raise InputError(
                f"towerseg.toml gives {first} and {flight} different presets or thresholds. "
                "Tune them one by one, or give both the same with --preset and --set."
            )
    return base


def _reads_recovery(settings: Settings) -> bool:
    return len({evaluation.version(changed(settings, {RECOVERY: value})) for value in (0, 255)}) > 1


def _search(study: Study, settings: dict[str, Settings], shown: Labels, on_masks: bool, axes: Axes) -> Grid:
    labelled = sum(int((~each.crowd).sum()) for photos in shown.values() for each in photos.values())
    if not labelled:
        raise InputError(f"Nothing is labelled in the validation photos of {', '.join(shown)}, so F1 cannot choose.")
    _announce_cost(study, settings, shown, axes)
    for flight, own in settings.items():
        study.fetch_models(flight, own)

    refine, layers = next(iter(settings.values())).refine, []
    for recovery in axes[RECOVERY]:
        trials = []
        for flight, labels in shown.items():
            run = study.evaluate(flight, changed(settings[flight], {RECOVERY: recovery}))
            trials += load_trials(study, run, labels, on_masks)
        layers.append(search_refinement(trials, labelled, refine, axes))
    return Grid(axes, np.stack(layers))


def _announce_cost(study: Study, settings: dict[str, Settings], shown: Labels, axes: Axes) -> None:
    sizes = {flight: len(study.open(flight, own).index(photos_step).photos) for flight, own in settings.items()}
    count = len(axes[RECOVERY])
    # A test flight is run with the current value and with the chosen one.
    passes = sum(size * (count if flight in shown else min(count, 2)) for flight, size in sizes.items())
    values = ", ".join(f"{value:g}" for value in axes[RECOVERY])
    logger.info(
        f"Trying {RECOVERY} = {values}: at most {passes} detector passes over {sum(sizes.values())} photos, "
        "less what is cached." + (" --depth-values 1 keeps the current value." if count > 1 else "")
    )


def _scores(study: Study, settings: dict[str, Settings], photos: Photos) -> dict[str, Any]:
    matches = {flight: study.matches(flight, settings[flight]) for flight in photos}
    return pool([matches[flight][name] for flight, names in photos.items() for name in names])
