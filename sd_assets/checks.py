"""Every check of a flight, in the order of the steps."""

from sd_assets.conditioning.checks import priors_show_a_tower
from sd_assets.detection.checks import refinement_keeps_boxes
from sd_assets.evaluation.checks import scores_hold_baseline, scores_reach_floors
from sd_assets.intake.checks import labels_fit_photos, photos_are_readable
from sd_assets.segmentation.checks import masks_are_valid, photos_came_through

CHECKS = (
    photos_are_readable,
    labels_fit_photos,
    priors_show_a_tower,
    refinement_keeps_boxes,
    photos_came_through,
    masks_are_valid,
    scores_reach_floors,
    scores_hold_baseline,
)
