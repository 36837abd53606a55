"""Times the threshold search on made-up candidates: `python benchmarks/search.py`."""

import time

import numpy as np

from sd_assets.detection import rules
from sd_assets.studies.search import grid_axes, search_refinement
from sd_assets.studies.trials import Trial, f1_scores
from sd_resources.settings.loading import resolve_settings
from sd_resources.structures import Instances, Mask

PHOTOS, CANDIDATES, LABELS, SETTINGS = 40, 300, 20, 1000
SIZE = (5280, 3956)
TOWER = np.array([1500, 400, 3800, 3600])


def panels(xy: np.ndarray, wh: np.ndarray, scores: np.ndarray | None = None) -> Instances:
    masks = [Mask.from_crop(np.ones((h, w), bool), (x, y)) for x, y, w, h in np.hstack([xy, wh]).astype(int)]
    return Instances.from_masks(SIZE, masks, scores)


def make_photo(rng: np.random.Generator) -> tuple[Instances, Instances]:
    """Candidates, best first, and labels. Three candidates lie near each label and the rest anywhere on the tower."""
    xy = rng.uniform(TOWER[:2], TOWER[2:] - 400, (CANDIDATES, 2))
    wh = rng.uniform((40, 80), (150, 400), (CANDIDATES, 2))
    labelled = panels(xy[:LABELS], wh[:LABELS])
    xy[: 3 * LABELS] = np.tile(xy[:LABELS], (3, 1)) + rng.normal(0, 15, (3 * LABELS, 2))
    wh[: 3 * LABELS] = np.tile(wh[:LABELS], (3, 1))
    order = rng.permutation(CANDIDATES)
    return panels(xy[order], wh[order], np.sort(rng.random(CANDIDATES))[::-1]), labelled


def make_trial(found: Instances, labelled: Instances, rng: np.random.Generator) -> Trial:
    depth = rules.mean_depth(found.xyxy, rng.uniform(0, 255, (24, 32)), SIZE)
    size, containment = rules.relative_size(found.xyxy, TOWER), rules.containment(found.xyxy)
    measures = rules.Measures(scores=found.scores, size=size, containment=containment, depth=depth)
    return Trial.of(measures, np.arange(CANDIDATES), found, labelled, on_masks=True)


def main() -> None:
    rng, settings = np.random.default_rng(0), resolve_settings({"preset": "paper"})
    photos = [make_photo(rng) for _ in range(PHOTOS)]

    started = time.perf_counter()
    trials = [make_trial(found, labelled, rng) for found, labelled in photos]
    print(
        f"Measures and mask overlaps, {PHOTOS} photos × {CANDIDATES} candidates: {time.perf_counter() - started:.1f} s"
    )

    started = time.perf_counter()
    for min_score, max_size, max_containment, min_depth in rng.random((SETTINGS, 4)).tolist():
        changes = {"max_size": max_size, "max_containment": max_containment, "min_depth": 255 * min_depth}
        f1_scores(trials, PHOTOS * LABELS, settings.refine.model_copy(update=changes), [min_score])
    print(f"{SETTINGS:,} random settings, one by one: {time.perf_counter() - started:.1f} s")

    started = time.perf_counter()
    grid = search_refinement(trials, PHOTOS * LABELS, settings.refine, grid_axes(settings, 1))
    print(f"The grid of `tune`, {grid.size:,} settings: {time.perf_counter() - started:.1f} s")


if __name__ == "__main__":
    main()
