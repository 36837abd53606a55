"""towerseg's side of the comparison: the pipeline's own recipes, on an empty store."""

from importlib import import_module
from pathlib import Path

import numpy as np
from upath import UPath

from benchmarks.inputs import ROLES
from benchmarks.timings import Timings
from sd_assets.conditioning.assets import depth_maps, priors, saliency_maps
from sd_assets.detection.assets import candidate_boxes, refined_boxes
from sd_assets.detection.candidates import Candidates
from sd_assets.intake.inspection import inspect_files
from sd_assets.segmentation.assets import masks
from sd_assets.segmentation.embedding_assets import image_embeddings
from sd_resources.models import registry
from sd_resources.settings import Settings
from sd_resources.store.cache import PhotoCache
from sd_resources.store.entries import Store
from sd_resources.structures import Boxes

STEPS = {"saliency": saliency_maps, "depth": depth_maps, "prior": priors, "detector": candidate_boxes}


def time_ours(settings: Settings, root: Path, boxes: list[tuple[Path, np.ndarray]]) -> Timings:
    """One photo at a time, so nothing overlaps as it does in a flight."""
    from benchmarks.clock import Clock

    for role in ROLES["paper"]:
        registry.load(role, getattr(settings, role))  # type: ignore[arg-type]
    registry.load("segmenter", settings.segmenter).encoder()
    import_module("zarr")
    clock = Clock()
    for number, (path, given) in enumerate(boxes):
        store = Store(UPath(root / str(number)))
        with clock.stage("photo"):
            [photo] = inspect_files(store, UPath(path.parent), {path.name: ""}, lambda done, total: None).photos
        cache = PhotoCache(store, photo, {}, {})
        for stage, step in STEPS.items():
            with clock.stage(stage):
                cache.entry(step(settings))
        record = Candidates(Boxes(given, np.linspace(0.9, 0.5, len(given)))).to_record()
        cache.known[candidate_boxes(settings).signature] = store.write("candidate_boxes", "given", record)
        with clock.stage("rules"):
            cache.entry(refined_boxes(settings))
        with clock.stage("segmenter"):
            cache.entry(image_embeddings(settings))
        with clock.stage("masks"):
            clock.timings.masks += [mask.to_coco(photo.size_wh) for mask in cache.value(masks(settings)).masks]
        clock.timings.priors.append(cache.value(priors(settings)).mask.to_coco(photo.size_wh))
    return clock.timings
