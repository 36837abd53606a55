"""The mask that each candidate would get if it were kept, which is what evaluation would match."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from sd_assets.detection.assets import rule_measures, scored_boxes
from sd_assets.detection.refinement import Refined
from sd_assets.detection.rules import Verdict
from sd_assets.detection.scoring import Scored
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import photo_step
from sd_assets.intake.assets import photos
from sd_assets.segmentation.assets import masks
from sd_assets.studies.search import MIN_SCORES
from sd_assets.studies.trials import Trial
from sd_assets.studies.variants import GROUP, Study
from sd_resources.settings import Settings
from sd_resources.store.recipes import Recipe
from sd_resources.structures import Instances, Photo


def number_boxes(photo: Photo, scored: Scored, min_score: float) -> Refined:
    """Keeps all above the cut. A box's class is its row, by which its mask is known again after empty ones drop out."""
    verdicts = np.where(scored.scores < min_score, Verdict.min_score, Verdict.kept).astype(np.uint8)
    return Refined(scored.xyxy, scored.scores, [str(row) for row in range(len(verdicts))], verdicts, scored.scores)


@photo_step(group=GROUP, deps=(scored_boxes,))
def numbered_boxes(settings: Settings) -> Recipe:
    """One entry per photo: every candidate that some point of the search could keep."""
    min_score = min(*MIN_SCORES, settings.refine.min_score)
    return Recipe("numbered_boxes", number_boxes, {"scored": scored_boxes(settings), "min_score": min_score})


@photo_step(group=GROUP, deps=(numbered_boxes, masks))
def candidate_masks(settings: Settings) -> Recipe:
    """One entry per photo: what `masks` makes of those candidates."""
    return replace(masks(settings).given(refined=numbered_boxes(settings)), stage="candidate_masks")


def load_trials(study: Study, run: FlightRun, labelled: Mapping[str, Instances], on_masks: bool) -> list[Trial]:
    """A trial for each photo in `labelled` that did not fail. Narrows `run`, which has been evaluated, to those."""
    wanted = [photo for photo in run.photos(masks) if photo.name in labelled]
    run.indexes[photos.name] = run.index(photos).model_copy(update={"photos": wanted})
    study.make(run, candidate_masks)

    def trial(photo: Photo) -> Trial:
        found = run.value(candidate_masks, photo)
        return Trial.of(rule_measures(run, photo), np.array(found.classes, int), found, labelled[photo.name], on_masks)

    return [trial(photo) for photo in run.photos(candidate_masks)]
