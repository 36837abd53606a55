"""Labelled photos at the size at which a network learns from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from sd_assets.delivery.formats.results import read_pixels
from sd_assets.graph.sampling import evenly_spaced
from sd_assets.lines.classes import label_map
from sd_assets.lines.dataset import Dataset
from sd_resources.compute import run_tasks
from sd_resources.errors import InputError
from sd_resources.models.lines.card import Scaling
from sd_resources.settings.lines import TrainingSettings
from sd_resources.structures import Photo

THINNEST_PIXELS = 3
MEASURED_PHOTOS = 24


def choose_scaling(dataset: Dataset, recipe: TrainingSettings) -> Scaling:
    """`auto` is the scale that leaves the thinnest class a few pixels wide: smaller photos are quicker to learn."""
    widths = [_usual_width(dataset, name) for name in dataset.classes]
    scale = min(round(THINNEST_PIXELS / min(widths), 2), 1) if recipe.scale == "auto" else recipe.scale
    return Scaling(side=recipe.side, scale=scale)


def _usual_width(dataset: Dataset, name: str) -> float:
    """Twice the area over the outline's length, which is the width of anything long and thin."""
    place, widths = 1 + dataset.classes.index(name), []
    photos = dataset.parts["train"]
    for photo in dict.fromkeys([*evenly_spaced(photos, MEASURED_PHOTOS), *photos]):
        inside = (label_map(dataset.labels[photo.name], dataset.classes) == place).view(np.uint8)
        if outlines := cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            widths.append(2 * cv2.countNonZero(inside) / max(sum(cv2.arcLength(each, True) for each in outlines), 1))
        if len(widths) == MEASURED_PHOTOS:
            break
    if not widths:
        raise InputError(f"No training photo shows the class {name}. Label more, or split with another --seed.")
    return float(np.median(widths))


@dataclass(frozen=True)
class SampleFiles(Sequence[np.ndarray]):
    """Mapped from disk when asked for, so a data set need not fit in memory."""

    paths: list[Path]

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, row: Any) -> Any:
        return np.load(self.paths[row], mmap_mode="r")


def write_samples(
    dataset: Dataset, part: str, scaling: Scaling, folder: Path, progress: Callable[[int, int], None]
) -> SampleFiles:
    def write(photo: Photo, path: Path) -> None:
        np.save(path, make_sample(dataset, photo, scaling))

    paths = {photo: folder / f"{photo.digest}.npy" for photo in dataset.parts[part]}
    progress(0, len(paths))
    for done, _ in enumerate(run_tasks([partial(write, *each) for each in paths.items()]), 1):
        progress(done, len(paths))
    return SampleFiles(list(paths.values()))


def make_sample(dataset: Dataset, photo: Photo, scaling: Scaling) -> np.ndarray:
    """A shrunk wire covers only part of a pixel, and its label says how much."""
    size_wh, labels = scaling.working_size(photo.size_wh), label_map(dataset.labels[photo.name], dataset.classes)
    layers = [(labels == value) * np.uint8(255) for value in range(1 + len(dataset.classes))]
    return np.dstack(
        [cv2.resize(each, size_wh, interpolation=cv2.INTER_AREA) for each in (read_pixels(photo, size_wh), *layers)]
    )
