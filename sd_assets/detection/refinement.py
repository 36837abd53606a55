"""Which candidates are kept, and which rule dropped each of the others."""

from dataclasses import dataclass

import numpy as np

from sd_assets.conditioning.maps import PhotoMap
from sd_assets.conditioning.priors import Prior
from sd_assets.detection import rules
from sd_assets.detection.rules import Measures, Verdict
from sd_assets.detection.scoring import Scored
from sd_resources.settings.schema import RefineSettings
from sd_resources.structures import Photo


@dataclass(frozen=True)
class Refined(Scored):
    """Adds each candidate's `Verdict` (uint8) and the measured value that got it dropped (float32)."""

    verdicts: np.ndarray
    values: np.ndarray

    @property
    def kept(self) -> np.ndarray:
        """The rows that passed, best first."""
        order = np.argsort(-self.scores, kind="stable")
        return order[self.verdicts[order] == Verdict.kept]


def measure(photo: Photo, scored: Scored, prior: Prior, depth: PhotoMap, method: str) -> Measures:
    xyxy = scored.xyxy
    size, depths = rules.relative_size(xyxy, prior.xyxy), rules.mean_depth(xyxy, depth.values, photo.size_wh)
    return Measures(scored.scores, size, rules.containment(xyxy), depths)


def refine(photo: Photo, scored: Scored, prior: Prior, depth: PhotoMap, settings: RefineSettings) -> Refined:
    verdicts, values = rules.apply_rules(measure(photo, scored, prior, depth, settings.method), settings)
    return Refined(scored.xyxy, scored.scores, scored.classes, verdicts, values)
