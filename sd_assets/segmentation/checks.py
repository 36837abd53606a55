"""Checks on the masks."""

import numpy as np

from sd_assets.graph.checks import Finding, blame, check, find_faults
from sd_assets.graph.flight_run import FlightRun
from sd_assets.intake.assets import photos
from sd_assets.segmentation.assets import masks
from sd_resources.structures import Instances, Photo


def mask_fault(photo: Photo, instances: Instances) -> str | None:
    if instances.size_wh != photo.size_wh:
        return "its masks are for a photo of another size"
    if not np.isfinite(instances.scores).all():
        return "a score is not a number"
    for mask in instances.masks:
        if mask is None or not mask.area:
            return "a mask is empty"
        if min(mask.box) < 0 or np.greater(mask.box[2:], photo.size_wh).any():
            return "a mask leaves the frame"
        if mask.runs.sum() != np.prod(mask.box.size_wh):
            return "a mask's run lengths do not fill its box"
    return None


@check(masks)
def masks_are_valid(run: FlightRun) -> Finding:
    """Every mask has pixels, lies inside its photo and has a score."""
    return blame(find_faults(run, masks, mask_fault), len(run.index(masks).entries), "have an invalid mask", "failed")


@check(masks)
def photos_came_through(run: FlightRun) -> Finding:
    """Every photo that could be opened came through all the steps."""
    opened = run.index(photos)
    faults = {name: why for name, why in run.failures(masks).items() if name not in opened.failures}
    return blame(faults, len(opened.photos), "failed on the way", "failed")
