"""Scores against the labels."""

from dataclasses import dataclass

from sd_assets.evaluation.matching import Match, match_photo
from sd_assets.evaluation.metrics import pool
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import flight_step
from sd_assets.intake.assets import examples, label_set, labels, photos
from sd_assets.segmentation.assets import masks
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index
from sd_resources.structures import Instances
from sd_resources.structures.records import PlainRecord


@dataclass(frozen=True)
class Evaluation(PlainRecord):
    """`matches` go by photo name. `metrics` pools them, and is empty when no photo was scored."""

    matches: dict[str, Match]
    metrics: dict[str, float | int | str | None]


def scored_labels(run: FlightRun) -> dict[str, Instances]:
    """The labels of this run's photos, failed ones included. Photos that serve as examples are never scored."""
    shown, index = {photo.digest for photo in run.index(examples).photos}, run.index(photos)
    names = {*(photo.name for photo in index.photos if photo.digest not in shown), *index.failures}
    return {name: instances for name, instances in label_set(run).value.photos.items() if name in names}


def flight_evaluation(run: FlightRun) -> FlightEntry[Evaluation]:
    def evaluate() -> Evaluation:
        segmented = {photo.name: photo for photo in run.photos(masks)}
        matches = {
            name: match_photo(run.value(masks, segmented[name]) if name in segmented else None, labelled)
            for name, labelled in scored_labels(run).items()
        }
        return Evaluation(matches, pool(list(matches.values())) if matches else {})

    inputs = [evaluation.code_version, run.inputs_of(evaluation), sorted(run.failures(masks))]
    return FlightEntry(run.store, "evaluation", inputs, Evaluation, evaluate)


@flight_step(group="evaluation", deps=(masks, labels, examples))
def evaluation(run: FlightRun) -> Index:
    """One entry per flight: each labelled photo's matches, and the scores pooled from them."""
    made = flight_evaluation(run)
    return Index.of_whole(made, len(made.value.matches), notes={"metrics": made.value.metrics})
