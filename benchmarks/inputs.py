"""The photos and weights that the rows run on, made once and kept."""

import json
import shutil
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import Bench, apart
from sd_resources.errors import ModelError
from sd_resources.flights.sample import write_flight
from sd_resources.models import registry
from sd_resources.settings.loading import resolve_settings

SIZE, SMOKE_SIZE = (9100, 6300), (455, 315)
PHOTOS = 3
SEED = 23  # A tower with over 30 components in sight.
BOXES, LABELS = 20, 30
ROLES = {
    "paper": ("saliency", "depth", "detector", "segmenter"),
    "open": ("saliency", "depth", "segmenter", "describer"),
}


def rendered_photos(bench: Bench) -> list[Path]:
    folder = bench.inputs / "photos"
    if not (folder / "labels.json").exists():
        apart(write_flight, folder, PHOTOS, SMOKE_SIZE if bench.smoke else SIZE, SEED)
    return sorted(folder.glob("*.jpg"))


def given_boxes(photo: Path) -> np.ndarray:
    """(BOXES, 4) boxes of the photo's components, which stand in for the detector's on both sides."""
    xywh = np.array([label["bbox"] for label in _labels_of(photo)[1][:BOXES]], np.float32)
    return np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])


def flight_of(bench: Bench, name: str, count: int, labelled: bool = False) -> Path:
    """A folder in which the rendered photos repeat. Copies share their entries; all else is done for each."""
    folder, photos = bench.scratch / name, rendered_photos(bench)[:count]
    folder.mkdir()
    dataset: dict[str, Any] = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "component"}]}
    labels = [_labels_of(photo) for photo in photos]
    for number, (image, annotations) in zip(range(count), cycle(labels)):
        path = folder / f"{number:04}.jpg"
        if number < len(photos):
            shutil.copy(photos[number], path)
        else:
            path.hardlink_to(folder / f"{number % len(photos):04}.jpg")
        dataset["images"].append(image | {"id": number, "file_name": path.name})
        dataset["annotations"] += [
            label | {"id": LABELS * number + row + 1, "image_id": number, "category_id": 1}
            for row, label in enumerate(annotations[:LABELS])
        ]
    if labelled:
        (folder / "labels.json").write_text(json.dumps(dataset))
    return folder


@cache
def settings_of(bench: Bench, preset: str, precision: str = "auto") -> dict[str, Any]:
    """A layer of settings. A model has `weights` in it only if they are not its usual ones."""
    layer: dict[str, Any] = {"preset": preset}
    for role in ROLES[preset]:
        stand_in = _stand_in(bench, preset, role)
        layer[role] = {"precision": precision} | ({"weights": str(stand_in)} if stand_in else {})
    if bench.smoke and preset == "open":  # Tiny models know no towers.
        layer |= {"prior": {"saliency_threshold": 0}, "views": {"max_views": 1}, "detector": {"points": 8}}
    return layer


def _stand_in(bench: Bench, preset: str, role: Any) -> Path | None:
    choice = getattr(resolve_settings({"preset": preset}), role)
    if bench.smoke:
        from tests.tiny_models import save_tiny_model

        return next(bench.inputs.glob(f"{choice.kind}*"), None) or save_tiny_model(choice.kind, bench.inputs)
    try:
        registry.fetch(role, choice)
    except ModelError:
        if preset != "paper":
            raise
        path = bench.inputs / ("saliency.pth" if role == "saliency" else role)
        if not path.exists():
            apart(_save_seeded, role, path)
        return path
    return None


def _save_seeded(role: str, path: Path) -> None:
    from benchmarks.seeded import save_seeded  # Keeps torch out of the first process, whose memory others start from.

    save_seeded(role, path)


def _labels_of(photo: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    dataset = json.loads(photo.with_name("labels.json").read_bytes())
    [image] = (image for image in dataset["images"] if image["file_name"] == photo.name)
    return image, [label for label in dataset["annotations"] if label["image_id"] == image["id"]]
