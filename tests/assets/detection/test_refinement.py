import numpy as np
import pytest

from sd_assets.conditioning.maps import PhotoMap
from sd_assets.conditioning.priors import Prior
from sd_assets.detection.candidates import Candidates
from sd_assets.detection.refinement import refine
from sd_assets.detection.rules import Verdict
from sd_assets.detection.scoring import detector_scores
from sd_resources.settings.schema import RefineSettings
from sd_resources.structures import Boxes, Mask, Photo

PHOTO = Photo("a.jpg", "", "", (100, 100))
FLAT = np.full((100, 100), 200.0)


def verdicts(xyxy, tower, depth=FLAT, containment=None, **settings):
    x0, y0, x1, y1 = tower
    prior = Prior(Mask.from_crop(np.ones((y1 - y0, x1 - x0), bool), (x0, y0)), (100, 100), (100, 100))
    candidates = Candidates(Boxes(xyxy, np.linspace(0.9, 0.8, len(xyxy))), None, containment)
    scored = detector_scores(PHOTO, candidates)
    refined = refine(PHOTO, scored, prior, PhotoMap(depth), RefineSettings(**settings), candidates)
    return [Verdict(verdict).name for verdict in refined.verdicts]


def test_a_panel_may_be_as_tall_as_the_visible_tower_but_not_as_wide_too():
    assert verdicts([[20, 10, 80, 100], [20, 10, 35, 95]], (20, 10, 80, 100)) == ["max_size", "kept"]


def test_a_panel_that_is_all_of_the_prior_stays_in_a_close_up():
    assert verdicts([[30, 0, 70, 100]], (30, 0, 70, 100)) == ["kept"]


def test_slanted_panels_whose_boxes_nest_but_whose_masks_do_not_both_stay():
    boxes, tower = [[20, 20, 40, 60], [22, 22, 40, 58]], (10, 10, 90, 100)
    assert verdicts(boxes, tower, containment=np.eye(2)) == ["kept", "kept"]
    assert verdicts(boxes, tower) == ["kept", "max_containment"]


@pytest.mark.parametrize("tower_depth", [20, 240])
def test_depth_counts_against_the_tower_however_far_that_is(tower_depth):
    depth = np.full((100, 100), float(tower_depth))
    depth[:, :20] /= 5
    found = verdicts([[40, 20, 50, 40], [5, 20, 15, 40]], (30, 10, 70, 100), depth, min_depth=128)
    assert found == ["kept", "min_depth"]
