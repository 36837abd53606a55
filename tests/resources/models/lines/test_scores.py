import numpy as np
import pytest

from sd_resources.models.lines.scores import VOID, confusion, scores


def test_a_class_that_appears_nowhere_has_no_score():
    nothing = np.zeros(4, np.uint8)
    found = scores(confusion(nothing, nothing, 1), ["cable"])
    assert (found["classes"], found["mean"], found["overall_accuracy"]) == ({"cable": None}, None, 1)


def test_scores_by_hand_with_void_left_out_and_no_background_in_the_mean():
    labelled = np.array([0, 0, 1, 1, 1, 1, 2, 2, VOID], np.uint8)
    guessed = np.array([0, 1, 1, 1, 0, 0, 2, 2, 2], np.uint8)
    found = scores(confusion(labelled, guessed, 2), ["cable", "tower"])
    cable = {"iou": 2 / 5, "dice": 4 / 7, "precision": 2 / 3, "recall": 1 / 2, "pixel_accuracy": 1 / 2}
    assert found["classes"]["cable"] == pytest.approx(cable)
    assert found["mean"]["iou"] == pytest.approx((2 / 5 + 1) / 2)
    assert found["overall_accuracy"] == 5 / 8
