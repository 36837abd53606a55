"""Checks on what a flight's folder holds."""

from sd_assets.graph.checks import Finding, blame, check
from sd_assets.graph.flight_run import FlightRun
from sd_assets.intake.assets import labels, photos


@check(photos)
def photos_are_readable(run: FlightRun) -> Finding:
    """Every photo can be opened."""
    index = run.index(photos)
    return blame(index.failures, len(index.photos) + len(index.failures), "cannot be read", "failed")


@check(labels)
def labels_fit_photos(run: FlightRun) -> Finding:
    """Every photo that the labels name is in the flight. Labels of the wrong size stop the flight outright."""
    index = run.index(labels)
    faults = dict.fromkeys(index.notes["unmatched"], "labelled, but not in the flight")
    total = index.computed + index.reused + len(faults)
    if not total:
        return Finding("skipped", "The flight has no labels")
    return blame(faults, total, "in the labels are missing from the flight", "warning")
