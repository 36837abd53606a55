from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sd_assets.detection import rules
from sd_assets.detection.rules import Measures, Verdict
from sd_assets.evaluation.matching import match_photo
from sd_assets.evaluation.metrics import pool
from sd_assets.studies.search import MIN_SCORE, RECOVERY, Grid, current_values, grid_axes, search_refinement
from sd_assets.studies.trials import Trial, f1_scores
from sd_resources.settings.loading import resolve_settings
from sd_resources.settings.presets import PRESETS
from tests.assets.shapes import rectangles, without_masks


def trial_of(found, labelled, on_masks, depth):
    size = rules.relative_size(found.xyxy, np.array([0, 0, 20, 20]))
    measures = Measures(scores=found.scores, size=size, containment=rules.containment(found.xyxy), depth=depth)
    rows = np.argsort(-found.scores, kind="stable")
    return Trial.of(measures, rows, found[rows], labelled, on_masks)


def crowded_boxes(rng, count):
    corners = rng.integers(0, 5, (count, 2))
    return np.hstack([corners, corners + rng.integers(3, 8, (count, 2))])


@settings(derandomize=True, deadline=None, max_examples=120)
@given(st.integers(0, 2**32 - 1).map(np.random.default_rng), st.sampled_from(list(PRESETS)), st.booleans())
def test_the_f1_at_every_confidence_is_that_of_evaluation(rng, preset, on_masks):
    count = rng.integers(15)
    found = rectangles(crowded_boxes(rng, count), rng.choice([0.1, 0.14, 0.3, 0.7, 0.9], count))
    labelled = replace(rectangles(crowded_boxes(rng, 6)), crowd=np.append(rng.random(5) < 0.2, False))
    labelled = labelled if on_masks else without_masks(labelled)
    thresholds = {"max_size": 0.3, "max_containment": rng.choice([0.5, 0.8, 1]), "min_depth": 50}
    refine = resolve_settings({"preset": preset, "refine": thresholds}).refine
    trial, min_scores = trial_of(found, labelled, on_masks, rng.uniform(0, 255, count)), [0, 0.14, 0.5, 0.7, 1]

    def evaluated(min_score):
        verdicts, _ = rules.apply_rules(trial.measures, refine.model_copy(update={"min_score": min_score}))
        return pool([match_photo(found[verdicts == Verdict.kept], labelled)])["f1" if on_masks else "loose_f1"]

    searched = f1_scores([trial], (~labelled.crowd).sum(), refine, min_scores)
    assert searched.tolist() == list(map(evaluated, min_scores))


def test_the_search_changes_just_the_thresholds_that_stand_in_the_way():
    paper = resolve_settings({"preset": "paper"})
    # Half the tower's height, so the paper's size rule drops it; and a false alarm that a higher confidence removes.
    antenna, clutter = (0, 0, 4, 10), (30, 30, 34, 34)
    trial = trial_of(rectangles([antenna, clutter], [0.8, 0.21]), rectangles([antenna]), True, np.full(2, 200))
    axes, current = grid_axes(paper, 1), current_values(paper)
    grid = Grid(axes, search_refinement([trial], 1, paper.refine, axes)[None])
    chosen = grid.best(current)
    assert chosen == current | {"refine.max_size": 0.5, MIN_SCORE: 0.22}
    assert (grid.at(current), grid.at(chosen)) == (0, 1)
    assert grid.effects(chosen)["refine.max_size"]["f1"] == [0, 0, 0, 0, 1, 1, 1, 1]


def test_a_tie_keeps_the_current_values():
    own = resolve_settings({"prior": {"depth_threshold": 133}, "refine": {"min_score": 0.333, "max_size": 0.77}})
    axes = grid_axes(own, 5)
    assert Grid(axes, np.ones([*map(len, axes.values())])).best(current_values(own)) == current_values(own)


@pytest.mark.parametrize(
    ("current", "count", "values"),
    [(140, 5, [60, 100, 140, 180, 220]), (255, 5, [95, 135, 175, 215, 255]), (0, 3, [0, 40, 80]), (77, 1, [77])],
)
def test_recovery_values_lie_around_the_current_one(current, count, values):
    assert grid_axes(resolve_settings({"prior": {"depth_threshold": current}}), count)[RECOVERY] == values


def test_rules_that_are_off_are_not_searched():
    axes = grid_axes(resolve_settings({"preset": "paper-sam3"}), 5)
    assert [key for key, values in axes.items() if len(values) > 1] == [RECOVERY, MIN_SCORE]
