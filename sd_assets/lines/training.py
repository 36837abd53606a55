"""From a data set to a model on the shelf. The same data and settings are never trained twice."""

import logging
import shutil
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock

from sd_assets.graph.flight_run import Progress
from sd_assets.lines.curves import plot_curves
from sd_assets.lines.dataset import Dataset
from sd_assets.lines.samples import choose_scaling, write_samples
from sd_assets.lines.shelf import Shelf
from sd_resources.digests import digest_of
from sd_resources.errors import InputError
from sd_resources.files import write_atomically
from sd_resources.models.lines.card import Card, Round, best_round, read_card
from sd_resources.models.lines.names import parse_network
from sd_resources.settings.lines import LineSettings
from sd_resources.structures import Photo

logger = logging.getLogger("towerseg")

VERSION = 1
WEIGHTS, CURVES, CHECKPOINT = "model.safetensors", "curves.png", "checkpoint.pt"


def short_digest(photo: Photo) -> str:
    return photo.digest[:12]


def training_settings(settings: LineSettings) -> dict[str, Any]:
    return settings.model_dump(include={"network", "pretrained", "precision", "training"}) | {"version": VERSION}


def refuse_wrong_training(shelf: Shelf, settings: LineSettings) -> None:
    if not settings.dataset.source:
        raise InputError("No data set is named. Give its folder, or set lines.dataset.source in towerseg.toml.")
    parse_network(settings.network, settings.pretrained)
    shelf.path_of(settings.model)
    if not (settings.training.minutes or settings.training.epochs):
        raise InputError("Training would never end. Give it --minutes or --epochs.")


def train_model(shelf: Shelf, dataset: Dataset, settings: LineSettings, progress: Progress) -> dict[str, Any]:
    refuse_wrong_training(shelf, settings)
    folder = shelf.runs / digest_of(dataset.digest, training_settings(settings))[:16]
    with FileLock(folder / "lock"):
        reused = (folder / WEIGHTS).exists()
        if not reused:
            write_atomically(folder / WEIGHTS, _train(dataset, settings, folder, progress))
        (folder / CHECKPOINT).unlink(missing_ok=True)
    history, path = read_card(folder / WEIGHTS).history, shelf.path_of(settings.model)
    shelf.put(path, (folder / WEIGHTS).read_bytes())
    write_atomically(path.with_suffix(".curves.png"), plot_curves(history))
    return {
        "path": str(path),
        "curves": str(path.with_suffix(".curves.png")),
        "run": folder.name,
        "reused": reused,
        "steps": history[-1].steps,
        "seconds": history[-1].seconds,
        "validation_iou": best_round(history).iou,
    }


def _train(dataset: Dataset, settings: LineSettings, folder: Path, progress: Progress) -> bytes:
    from sd_resources.models.lines.training import Training

    def on_round(history: list[Round]) -> None:
        last = history[-1]
        logger.info("Step %d, %.0f s: loss %.3f, validation IoU %.3f", last.steps, last.seconds, last.loss, last.iou)
        write_atomically(folder / CURVES, plot_curves(history))

    card, scratch = _card(dataset, settings, folder.name), folder / "samples"
    precision = "fp32" if settings.precision == "fp32" else "reduced"
    scratch.mkdir(exist_ok=True)
    try:
        train, validation = (
            write_samples(dataset, part, card.scaling, scratch, partial(progress, f"{part} photos"))
            for part in ("train", "validation")
        )
        training = Training(card, train, validation, precision, folder / CHECKPOINT)
        verb = f"Going on from step {training.history[-1].steps} of" if training.history else "Training"
        shown = verb, card.network, len(train), " and ".join(card.classes), folder / CURVES
        logger.info("%s %s on %d photos, for %s. Curves: %s", *shown)
        progress("training", 0, 100)
        return training.run(lambda done: progress("training", max(int(100 * done), 1), 100), on_round)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _card(dataset: Dataset, settings: LineSettings, run: str) -> Card:
    return Card(
        network=settings.network,
        classes=dataset.classes,
        scaling=choose_scaling(dataset, settings.training),
        pretrained=settings.pretrained,
        dataset=dataset.settings,
        training=settings.training,
        run=run,
        seen=[short_digest(photo) for part in ("train", "validation") for photo in dataset.parts[part]],
    )
