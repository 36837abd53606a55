import numpy as np
import pytest

from sd_assets.detection.candidates import Candidates
from sd_assets.detection.features import FEATURE_COUNT, TRAIT_COUNT
from sd_assets.detection.lessons import Lesson
from sd_assets.detection.ranker import Ranker
from sd_assets.detection.scoring import Ranking, learned_scores
from sd_resources.errors import InputError
from sd_resources.models.fitted import load_fitted
from sd_resources.store.entries import as_stored
from sd_resources.structures import Boxes, Instances

INDIFFERENT = Ranker(np.zeros(FEATURE_COUNT), np.ones(FEATURE_COUNT), np.zeros(FEATURE_COUNT), np.zeros(1))
LOOKS = np.random.default_rng(0).normal(size=(3, FEATURE_COUNT)) * (np.arange(FEATURE_COUNT) >= TRAIT_COUNT)
PANEL, RADIO, STEEL = range(3)


def row_of(kinds, seed=0, sides=50):
    """Separate squares in a row, each looking like its kind."""
    corners = np.column_stack([np.arange(len(kinds)) * 100, np.zeros(len(kinds))])
    features = LOOKS[kinds] + np.random.default_rng(seed).normal(0, 0.5, (len(kinds), FEATURE_COUNT))
    xyxy = np.hstack([corners, corners + np.reshape(sides, (-1, 1))])
    return Candidates(Boxes(xyxy, np.ones(len(kinds))), features.astype(np.float16))


def labels_of(xyxy, classes, crowd=False):
    count = len(classes)
    return Instances((999, 99), np.float32(xyxy), np.ones(count), classes, (None,) * count, np.full(count, crowd))


def test_no_candidates_get_no_scores():
    none = Candidates(Boxes.empty(), np.zeros((0, FEATURE_COUNT), np.float16))
    scored = learned_scores(None, none, Ranking(Ranker(**load_fitted("ranker"))))
    assert len(scored.scores) == len(scored.classes) == 0


def test_a_fit_ranks_unseen_components_above_steel():
    kinds = np.arange(200) % 3
    ranker = Ranker.fit(row_of(kinds).features, kinds != STEEL)
    panel, radio, steel = ranker.logits(row_of([PANEL, RADIO, STEEL], seed=1))
    assert min(panel, radio) > 0 > steel


def test_what_is_far_smaller_than_its_peers_sinks_and_what_is_larger_does_not_rise():
    *usual, bolt, large = INDIFFERENT.logits(row_of([PANEL] * 6, sides=[50, 50, 50, 50, 5, 90]))
    assert bolt < -1
    assert usual == [large] * 4 == [0] * 4


def test_one_wild_trait_cannot_outvote_the_rest():
    shipped, wild, far_out = Ranker(**load_fitted("ranker")), row_of([PANEL]), row_of([PANEL])
    wild.features[0, 3], far_out.features[0, 3] = 60000, shipped.mean[3] + 4 * shipped.spread[3]
    assert shipped.logits(wild) == shipped.logits(far_out)


@pytest.mark.parametrize("slack", [0, 20])
def test_examples_teach_what_is_wanted_and_its_name_even_with_loose_boxes(slack):
    shown = row_of([PANEL, PANEL, RADIO, RADIO, STEEL, STEEL, STEEL])
    labels = labels_of(shown.boxes.xyxy[:4] + np.array([-slack, 0, slack, 0]), ("panel", "panel", "radio", "radio"))
    ranking = Ranking(INDIFFERENT, Lesson.fit(INDIFFERENT, [(shown, labels)]))
    stored = Ranking.from_record(as_stored(ranking.to_record()))
    scored = learned_scores(None, row_of([STEEL, RADIO, PANEL], seed=1), stored)
    assert scored.classes[1:] == ["radio", "panel"]
    assert scored.scores[0] < 0.5 < scored.scores[1:].min()


def test_what_the_examples_leave_unlabelled_is_not_wanted():
    shown = row_of([PANEL, PANEL, RADIO, RADIO, STEEL])
    lesson = Lesson.fit(INDIFFERENT, [(shown, labels_of(shown.boxes.xyxy[:2], ("panel", "panel")))])
    (panel, radio), classes = lesson.apply(INDIFFERENT, row_of([PANEL, RADIO], seed=1))
    assert panel > 0 > radio
    assert classes == ["panel", "panel"]


@pytest.mark.parametrize(("box", "crowd"), [([0, 60, 50, 90], False), ([0, 0, 50, 50], True)])
def test_examples_that_fit_nothing_are_refused(box, crowd):
    with pytest.raises(InputError, match="No label in the examples fits"):
        Lesson.fit(INDIFFERENT, [(row_of([PANEL, STEEL]), labels_of([box], ("panel",), crowd))])
