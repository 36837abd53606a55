import numpy as np

from sd_assets.conditioning.priors import Prior
from sd_assets.detection.prompts import place_points, prompt_weights
from sd_assets.detection.proposals import distinct_proposals, is_cut
from sd_resources.models.roles import Patches
from sd_resources.structures import Boxes, Mask, SoftMask, View

PHOTO = View(0, 0, 1024, 1024)
MAST = Prior(Mask.from_crop(np.ones((400, 100), bool), (200, 50)), (512, 512), PHOTO.size_wh)


def rectangles(xyxy, scores):
    return Boxes(xyxy, scores, tuple(SoftMask(np.ones((4, 4)), tuple(box)) for box in xyxy))


def patches(tower, component):
    return Patches(np.zeros((8, 8, 1)), np.broadcast_to(np.float32(tower), (8, 8)), np.float32(component))


def test_an_empty_prior_gets_no_points():
    empty = Prior(Mask.empty(), (512, 512), PHOTO.size_wh)
    assert len(place_points(PHOTO, prompt_weights(PHOTO, empty, patches(1, np.ones((8, 8)))), 50)) == 0


def test_points_stay_on_the_prior_and_crowd_where_components_are_likely():
    upper_half = np.repeat([1, 0], 32).reshape(8, 8)
    xy = place_points(PHOTO, prompt_weights(PHOTO, MAST, patches(0, upper_half)), 60)
    assert ((xy >= (400, 100)) & (xy <= (600, 900))).all()
    assert (xy[:, 1] < 512).sum() > 45 and (xy[:, 1] > 700).any()


def test_a_view_widens_the_prior_only_a_little():
    xy = place_points(PHOTO, prompt_weights(PHOTO, MAST, patches(1, np.ones((8, 8)))), 200)
    assert 380 < xy[:, 0].min() < 400


def test_without_a_prior_points_cover_the_photo():
    xy = place_points(PHOTO, prompt_weights(PHOTO, None, None), 64)
    assert len({tuple(cell) for cell in xy // 256}) == 16


def test_copies_doubtful_masks_and_background_are_dropped():
    panel, copy, sky, radio = [400, 100, 500, 400], [400, 104, 500, 400], [0, 0, 1024, 600], [500, 500, 600, 600]
    proposals = rectangles([copy, panel, sky, radio, [400, 700, 500, 800]], [0.9, 0.95, 0.99, 0.8, 0.3])
    kept = distinct_proposals(proposals, PHOTO, prompt_weights(PHOTO, MAST, None) > 0)
    assert kept.xyxy.tolist() == [panel, radio]


def test_a_box_is_cut_only_where_another_view_goes_on():
    upper, lower = View(0, 0, 500, 500), View(0, 400, 500, 900)
    at_the_seam, at_the_frame, inside = [100, 420, 150, 500], [0, 0, 50, 80], [100, 410, 150, 480]
    assert is_cut(np.array([at_the_seam, at_the_frame, inside]), upper, (upper, lower)).tolist() == [True, False, False]
