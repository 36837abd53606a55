"""A model's masks against labels at full resolution, and what the model costs."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sd_assets.graph.flight_run import Progress
from sd_assets.lines.classes import label_map
from sd_assets.lines.dataset import Dataset
from sd_assets.lines.masks import masks_recipe
from sd_assets.lines.training import short_digest
from sd_resources.compute import run_tasks
from sd_resources.errors import InputError
from sd_resources.models import registry
from sd_resources.models.lines.card import Card
from sd_resources.models.lines.scores import confusion, scores
from sd_resources.settings.lines import LineSettings
from sd_resources.store.cache import PhotoCache
from sd_resources.store.entries import Store
from sd_resources.structures import Photo

logger = logging.getLogger("towerseg")


def evaluate_model(
    store: Store, dataset: Dataset, card: Card, settings: LineSettings, part: str, progress: Progress
) -> dict[str, Any]:
    """`part` is one of the data set's, or `all`. A class that only the model or only the labels have is not scored."""
    classes = [name for name in card.classes if name in dataset.classes]
    if not classes:
        raise InputError(
            f"The model knows {', '.join(card.classes)}, but the labels show {', '.join(dataset.classes)}."
        )
    photos, recipe = _photos(dataset, card, part), masks_recipe(settings)

    def count(photo: Photo) -> np.ndarray:
        found = PhotoCache(store, photo, {}, {}).value(recipe)
        return confusion(label_map(dataset.labels[photo.name], classes), label_map(found, classes), len(classes))

    counts = _pooled([partial(count, photo) for photo in photos], partial(progress, "line_masks"))
    return {"part": part, "photos": len(photos), **scores(counts, classes)}


def cost_of(network: str, class_count: int, precision: str) -> dict[str, Any]:
    from sd_resources.models.lines.cost import latency_of, size_of

    timed = latency_of(network, class_count, "reduced" if precision == "reduced" else "fp32")
    return {"network": network, **size_of(network, class_count), **timed}


def _photos(dataset: Dataset, card: Card, part: str) -> list[Photo]:
    photos = [photo for name, each in dataset.parts.items() if part in (name, "all") for photo in each]
    if part != "test":
        return photos
    # Another seed, or one more photo, deals the parts anew.
    seen = set(card.seen)
    unseen = [photo for photo in photos if short_digest(photo) not in seen]
    if not unseen:
        raise InputError("The model was trained on every test photo of this split. Use the split that it had.")
    if len(unseen) < len(photos):
        logger.warning("Test photos that the model was trained on are left out: %d", len(photos) - len(unseen))
    return unseen


def _pooled(tasks: list[Callable[[], np.ndarray]], progress: Callable[[int, int], None]) -> np.ndarray:
    counts = []
    progress(0, len(tasks))
    try:
        for each in run_tasks(tasks):
            counts.append(each)
            progress(len(counts), len(tasks))
    finally:
        registry.release_models()
    return np.sum(counts, 0)
