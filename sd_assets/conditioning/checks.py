"""Checks on the prior."""

from sd_assets.conditioning.assets import priors
from sd_assets.conditioning.priors import Prior
from sd_assets.graph.checks import Finding, blame, check, find_faults
from sd_assets.graph.flight_run import FlightRun
from sd_resources.structures import Photo

MAX_SHARE = 0.98


def prior_fault(photo: Photo, prior: Prior) -> str | None:
    if not prior.share:
        return "no tower found"
    return f"the prior covers {prior.share:.0%} of the frame" if prior.share > MAX_SHARE else None


@check(priors)
def priors_show_a_tower(run: FlightRun) -> Finding:
    """Each photo's prior is neither empty nor the whole frame."""
    if run.settings.prior.conditioning == "none":
        return Finding("skipped", "The prior is not used")
    faults = find_faults(run, priors, prior_fault)
    return blame(faults, len(run.index(priors).entries), "show no tower apart from its background", "warning")
