"""Fits the probe that tells ground, steelwork and components apart in DINOv2's patches."""

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from fitting.towers import rendered_jpegs
from sd_resources.flights.sample import Rendering, Shot
from sd_resources.models import registry
from sd_resources.settings import Settings
from sd_resources.structures import Mask

SHOTS: list[Shot] = ["head", "close", "tower", "distant", "head", "tower"] * 12
GROUND, STEELWORK, COMPONENT = range(3)


def fit_probe() -> dict[str, np.ndarray]:
    dino, rng = registry.load("describer", Settings().describer), np.random.default_rng(0)
    rows, targets = [], []
    for jpeg, rendering in rendered_jpegs(SHOTS, first=0):
        features = dino.patch_features(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB))
        for target, count, where in patch_groups(rendering, features.shape[:2]):
            chosen = rng.permutation(features[where])[:count]
            rows.append(chosen)
            targets += [target] * len(chosen)
    # Held back hard, so that it leans only on directions that real towers share with rendered ones.
    fitted = LogisticRegression(C=2e-4, max_iter=1000).fit(np.concatenate(rows), targets)
    return {"weights": fitted.coef_.T.astype(np.float32), "bias": fitted.intercept_.astype(np.float32)}


def patch_groups(rendering: Rendering, grid_hw: tuple[int, ...]) -> list[tuple[int, int, np.ndarray]]:
    """A class, how many patches to draw for it, and from where. Patches beside the tower also carry its features."""

    def coverage(mask: Mask) -> np.ndarray:
        dense = mask.to_dense(rendering.instances.size_wh).astype(np.float32)
        return cv2.resize(dense, grid_hw[::-1], interpolation=cv2.INTER_AREA)

    tower = coverage(rendering.tower)
    component = sum((coverage(mask) for mask in rendering.instances.masks if mask), np.zeros(grid_hw))
    beside = cv2.dilate((tower > 0.01).view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    return [
        (GROUND, 500, ~beside),
        (GROUND, 60, beside & (tower <= 0.01)),
        (STEELWORK, 150, (tower > 0.15) & (component < 0.03)),
        (COMPONENT, 150, component > 0.3),
    ]
