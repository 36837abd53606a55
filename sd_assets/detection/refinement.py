"""Which candidates are kept, and which rule dropped each of the others."""

from dataclasses import dataclass

import numpy as np

from sd_assets.conditioning.maps import PhotoMap
from sd_assets.conditioning.priors import Prior
from sd_assets.detection import rules
from sd_assets.detection.candidates import Candidates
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


def measure(photo: Photo, scored: Scored, prior: Prior, depth: PhotoMap, candidates: Candidates | None) -> Measures:
    """The paper's measures or, given the candidates, ours, which hold from any distance."""
    xyxy = scored.xyxy
    depths = rules.mean_depth(xyxy, depth.values, photo.size_wh)
    if candidates is None:
        return Measures(scored.scores, rules.relative_size(xyxy, prior.xyxy), rules.containment(xyxy), depths)
    return Measures(
        scored.scores, size_both_ways(xyxy, prior), candidates.overlaps, depth_on_tower(depths, depth, prior)
    )


def size_both_ways(xyxy: np.ndarray, prior: Prior) -> np.ndarray:
    """The smaller of each box's shares of the tower's width and height: a panel may fill one, but never both."""
    # A tower that leaves the frame at the top is seen from close by, and its visible part says nothing of its size.
    tower = prior.xyxy if prior.mask.box.y0 > 0 else np.array([0, 0, *prior.size_wh])
    return rules.relative_sides(xyxy, tower).min(axis=1)


def depth_on_tower(depths: np.ndarray, depth: PhotoMap, prior: Prior) -> np.ndarray:
    """Rescaled so that 255 is as near as the tower's median, whatever else in the photo is nearer."""
    tower = depth.resized(prior.grid_wh)[prior.mask.box.slices][prior.mask.crop()]
    return (255 * (depths + 1) / (np.median(tower) + 1 if tower.size else 1)).clip(max=255)


def refine(
    photo: Photo,
    scored: Scored,
    prior: Prior,
    depth: PhotoMap,
    settings: RefineSettings,
    candidates: Candidates | None = None,
) -> Refined:
    verdicts, values = rules.apply_rules(measure(photo, scored, prior, depth, candidates), settings)
    return Refined(scored.xyxy, scored.scores, scored.classes, verdicts, values)
