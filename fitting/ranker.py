"""Fits the ranker on the candidates that the pipeline finds in rendered photos."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pycocotools import mask as coco_mask
from upath import UPath

from fitting.towers import rendered_jpegs
from sd_assets.detection.assets import candidate_boxes
from sd_assets.detection.candidates import Candidates
from sd_assets.detection.ranker import Ranker
from sd_assets.graph.flight_run import FlightRun
from sd_assets.intake.assets import photos
from sd_assets.intake.registration import identify
from sd_resources.data_folder import DataFolder
from sd_resources.flights.sample import Shot
from sd_resources.settings.schema import PriorSettings, Settings, ViewSettings
from sd_resources.structures import Instances

SHOTS: list[Shot] = ["head", "close", "head", "tower", "head", "close"] * 4
FIRST = 100
SETTINGS = Settings(prior=PriorSettings(conditioning="saliency"), views=ViewSettings(max_views=2))
SURELY_RIGHT, SURELY_WRONG = 0.65, 0.4
"""Mask IoUs. A candidate between the two teaches nothing."""


def fit_ranker(data: DataFolder) -> dict[str, np.ndarray]:
    found = [(candidates.features, best_ious(candidates, truth)) for candidates, truth in rendered_candidates(data)]
    features, ious = (np.concatenate(column) for column in zip(*found, strict=True))
    clear = (ious > SURELY_RIGHT) | (ious < SURELY_WRONG)
    return vars(Ranker.fit(features[clear], ious[clear] > SURELY_RIGHT))


def rendered_candidates(data: DataFolder) -> Iterator[tuple[Candidates, Instances]]:
    folder, truths = Path(data.root, "rendered"), {}
    folder.mkdir(parents=True, exist_ok=True)
    for number, (jpeg, rendering) in enumerate(rendered_jpegs(SHOTS, FIRST)):
        (folder / f"{number}.jpg").write_bytes(jpeg)
        truths[f"{number}.jpg"] = rendering.instances
    run = FlightRun(data, identify(data, UPath(folder)), SETTINGS, candidate_boxes)
    # Asked for photo by photo, so that no depth is computed.
    return ((run.value(candidate_boxes, photo), truths[photo.name]) for photo in run.make_through(photos).photos)


def best_ious(candidates: Candidates, truth: Instances) -> np.ndarray:
    found = [mask.harden(truth.size_wh).to_coco(truth.size_wh) for mask in candidates.boxes.masks or ()]
    true = [mask.to_coco(truth.size_wh) for mask in truth.masks if mask]
    return np.reshape(coco_mask.iou(found, true, [False] * len(true)), (len(found), len(true))).max(axis=1, initial=0)
