"""Equations 12 to 16 on cases that are small enough to work out on paper."""

import numpy as np
import pytest

from sd_assets.detection import rules
from sd_assets.detection.rules import Measures, Verdict
from sd_resources.settings.loading import resolve_settings

PAPER = resolve_settings({"preset": "paper"}).refine
SIZE = (100, 200)
TOWER = np.array([0, 0, 100, 200])
# Far in the top half, near in the bottom half.
DEPTH = np.repeat([69, 200], 100)[:, None].repeat(100, axis=1).astype(np.float16)


def boxes(*xyxy):
    return np.array(xyxy, np.float32).reshape(-1, 4)


def judge(*scored_boxes, depth=DEPTH, **changes):
    xyxy = boxes(*(box for box, _ in scored_boxes))
    measures = Measures(
        scores=np.array([score for _, score in scored_boxes], np.float32),
        size=rules.relative_size(xyxy, TOWER),
        containment=rules.containment(xyxy),
        depth=rules.mean_depth(xyxy, depth, SIZE),
    )
    return rules.apply_rules(measures, PAPER.model_copy(update=changes))


def verdicts(*scored_boxes, **changes):
    return [Verdict(verdict).name for verdict in judge(*scored_boxes, **changes)[0]]


def test_no_boxes_is_a_normal_case():
    assert verdicts() == []


def test_12_a_box_on_the_confidence_threshold_is_a_candidate():
    assert verdicts(((0, 100, 9, 109), 0.14), ((20, 100, 29, 109), 0.139)) == ["kept", "min_score"]


@pytest.mark.parametrize(
    ("box", "verdict"),
    [((0, 100, 40, 180), "kept"), ((0, 100, 41, 110), "max_size"), ((0, 100, 10, 181), "max_size")],
)
def test_a_box_goes_when_either_side_exceeds_its_share_of_the_tower(box, verdict):
    assert verdicts((box, 0.9)) == [verdict]


def test_13_containment_is_the_share_of_the_first_box_in_the_second():
    # Areas of 100, 20 and 4; the first two share 10.
    shares = rules.containment(boxes((0, 0, 10, 10), (8, 0, 12, 5), (20, 20, 22, 22)))
    assert shares.tolist() == [[1, 0.1, 0], [0.5, 1, 0], [0, 0, 1]]


def test_14_the_lower_score_goes_whether_it_is_the_inner_or_the_outer_box():
    outer, inner = (0, 100, 30, 130), (5, 105, 10, 110)
    assert verdicts((outer, 0.9), (inner, 0.8)) == ["kept", "max_containment"]
    assert verdicts((outer, 0.8), (inner, 0.9)) == ["max_containment", "kept"]


def test_14_containment_must_exceed_the_threshold():
    assert verdicts(((0, 100, 10, 110), 0.9), ((5, 100, 15, 110), 0.8)) == ["kept", "kept"]
    assert verdicts(((0, 100, 10, 110), 0.9), ((4, 100, 14, 110), 0.8)) == ["kept", "max_containment"]


def test_14_a_box_that_has_gone_removes_no_other():
    chain = [((0, 100, 10, 110), 0.9), ((4, 100, 14, 110), 0.8), ((8, 100, 18, 110), 0.7)]
    assert verdicts(*chain) == ["kept", "max_containment", "kept"]


def test_15_the_mean_is_over_the_pixels_in_the_box():
    depth = np.array([[0, 10, 20], [30, 40, 110]], np.float16)
    means = rules.mean_depth(boxes((0, 0, 3, 2), (1, 0, 3, 1), (2, 1, 3, 2), (0.5, 0.2, 1.5, 0.4)), depth, (3, 2))
    assert means.tolist() == pytest.approx([35, 15, 110, 5])


def test_15_the_depth_map_is_stretched_over_the_photo():
    # Doubled, 0 80 becomes 0 20 60 80.
    means = rules.mean_depth(boxes((0, 0, 2, 2), (1, 0, 4, 2)), np.array([[0, 80]], np.float16), (4, 2))
    assert means.tolist() == pytest.approx([10, 160 / 3])


def test_15_a_box_is_background_only_under_the_threshold():
    assert verdicts(((0, 0, 8, 8), 0.9)) == ["min_depth"]
    assert verdicts(((0, 0, 8, 8), 0.9), depth=np.full((200, 100), 70, np.float16)) == ["kept"]


def test_16_size_comes_before_containment_so_the_whole_tower_swallows_nothing():
    assert verdicts(((0, 0, 100, 200), 0.9), ((5, 105, 10, 110), 0.5)) == ["max_size", "kept"]


def test_16_containment_comes_before_depth():
    assert verdicts(((0, 90, 10, 100), 0.9), ((0, 90, 10, 130), 0.5)) == ["min_depth", "max_containment"]


def test_16_a_dropped_box_keeps_the_value_that_dropped_it():
    kept, nested = ((0, 100, 10, 110), 0.9), ((4, 100, 14, 110), 0.8)
    _, values = judge(kept, nested, ((50, 100, 60, 110), 0.1), ((0, 100, 50, 110), 0.9), ((0, 0, 8, 8), 0.9))
    assert values.tolist() == pytest.approx([0, 0.6, 0.1, 0.5, 69])


def test_without_refinement_only_the_confidence_counts():
    scored_boxes = [((0, 0, 100, 200), 0.9), ((0, 0, 8, 8), 0.5), ((0, 0, 8, 8), 0.1)]
    assert verdicts(*scored_boxes, enabled=False) == ["kept", "kept", "min_score"]
