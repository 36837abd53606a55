"""Checks on refinement."""

from sd_assets.detection.assets import refined_boxes
from sd_assets.detection.refinement import Refined
from sd_assets.detection.rules import Verdict
from sd_assets.graph.checks import Finding, blame, check, find_faults
from sd_assets.graph.flight_run import FlightRun
from sd_resources.structures import Photo

# A pass up the mast has many photos with nothing mounted in view.
MAX_EMPTIED_SHARE = 0.75


def refinement_fault(photo: Photo, refined: Refined) -> str | None:
    if len(refined.kept) or not len(refined.scores):
        return None
    rule = Verdict(refined.verdicts[refined.scores.argmax()]).name
    return f"all {len(refined.scores)} candidates were dropped, the best by refine.{rule}"


@check(refined_boxes)
def refinement_keeps_boxes(run: FlightRun) -> Finding:
    """Refinement has not dropped every candidate in more than three quarters of the photos."""
    faults, total = find_faults(run, refined_boxes, refinement_fault), len(run.index(refined_boxes).entries)
    return blame(
        faults, total, "lost every candidate", "warning" if len(faults) > MAX_EMPTIED_SHARE * total else "passed"
    )
