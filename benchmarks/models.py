"""Each model by itself, with photos in flight as in a run. Needs neither Dagster nor Zarr."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bench import Bench, apart
from benchmarks.inputs import ROLES, given_boxes, rendered_photos, settings_of
from benchmarks.paper import stock_side
from benchmarks.timings import Timings, side_by_side
from sd_resources.compute import run_tasks
from sd_resources.flights.decoding import decode
from sd_resources.flights.photos import inspect_photo
from sd_resources.models import registry
from sd_resources.settings import Settings
from sd_resources.settings.loading import resolve_settings
from sd_resources.structures import Photo


def models(bench: Bench) -> Iterator[str]:
    """The paper's models, from the file to their output, with no store. On a GPU, give --photos 16 or more."""
    layer, photos = settings_of(bench, "paper"), list(islice(cycle(rendered_photos(bench)), bench.photos))
    ours, _ = apart(_time_models, resolve_settings(layer), photos)
    yield from side_by_side(stock_side(bench)[0].only(ours.seconds), ours, bench.photos, layer)


def _time_models(settings: Settings, paths: list[Path]) -> Timings:
    from benchmarks.clock import Clock

    saliency, depth, detector, sam = (registry.load(role, getattr(settings, role)) for role in ROLES["paper"])  # type: ignore[arg-type]
    sam.encoder()
    photos = [inspect_photo(path.name, str(path)) for path in paths]
    boxes, embeddings = {path.name: given_boxes(path) for path in paths}, {}

    def pixels(model: Any, photo: Photo) -> np.ndarray:
        return decode(photo, model.input_size(photo.size_wh))

    def embed(photo: Photo) -> None:
        embeddings[photo.name] = sam.embed(pixels(sam, photo), photo.size_wh)

    def segment(photo: Photo) -> None:
        for mask in sam.segment_boxes(embeddings[photo.name], photo.size_wh, boxes[photo.name]):
            mask.harden(photo.size_wh).to_coco(photo.size_wh)

    stages: dict[str, Callable[[Photo], Any]] = {
        "saliency": lambda photo: saliency.saliency(pixels(saliency, photo)),
        "depth": lambda photo: depth.depth(pixels(depth, photo)),
        "detector": lambda photo: detector.detect(pixels(detector, photo), photo.size_wh, settings.detector.prompt, 0),
        "segmenter": embed,
        "masks": segment,
    }
    clock = Clock()
    for stage, work in stages.items():
        with clock.stage(stage):
            list(run_tasks([partial(work, photo) for photo in photos]))
    return clock.timings
