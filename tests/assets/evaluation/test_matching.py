import json
from dataclasses import replace

import numpy as np

from sd_assets.evaluation.matching import match_photo
from tests.assets.shapes import rectangles, without_masks

LEFT, MIDDLE, RIGHT = (0, 0, 10, 10), (20, 0, 30, 10), (40, 0, 80, 40)


def test_nothing_against_nothing():
    match = match_photo(rectangles([]), rectangles([]))
    assert (match["failed"], match["labelled"], match["verdicts"], match["label_verdicts"]) == (False, 0, [], [])


def test_a_failed_photo_misses_everything():
    match = match_photo(None, rectangles([LEFT, MIDDLE]))
    assert match["failed"]
    assert match["label_verdicts"] == ["missed", "missed"]


def test_verdicts_follow_the_order_of_the_instances():
    labelled = replace(rectangles([RIGHT, MIDDLE, LEFT]), crowd=np.array([True, False, False]))
    predicted = rectangles([LEFT, (45, 5, 50, 10), (0, 0, 10, 8), (0, 30, 5, 35)], [0.2, 0.5, 0.9, 0.7])
    match = match_photo(predicted, labelled)
    assert match["verdicts"] == ["false alarm", "ignored", "hit", "false alarm"]
    assert match["label_verdicts"] == ["ignored", "missed", "found"]
    assert json.loads(json.dumps(match, allow_nan=False)) == match


def test_boxes_are_judged_loosely_and_masks_strictly():
    predicted, labelled = rectangles([(0, 0, 4, 10)]), rectangles([LEFT])
    assert match_photo(predicted, labelled)["verdicts"] == ["false alarm"]
    assert match_photo(predicted, without_masks(labelled))["verdicts"] == ["hit"]


def test_a_box_is_the_tight_box_of_its_mask():
    predicted = replace(rectangles([LEFT]), xyxy=np.array([RIGHT], np.float32))
    assert match_photo(predicted, without_masks(rectangles([LEFT])))["verdicts"] == ["hit"]
