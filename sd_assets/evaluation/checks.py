"""Checks on the scores."""

from collections.abc import Callable

from sd_assets.evaluation.assets import evaluation
from sd_assets.evaluation.baselines import Scores, baseline_path, photo_scores, read_baselines, scores_in
from sd_assets.evaluation.metrics import METRICS
from sd_assets.graph.checks import Finding, check
from sd_assets.graph.flight_run import FlightRun
from sd_resources.errors import InputError


def refuse_wrong_settings(run: FlightRun) -> None:
    """Called before the first step, so that a misspelt floor does not wait for the last."""
    for name in run.settings.checks.floors:
        if name not in METRICS:
            raise InputError(f"There is no setting checks.floors.{name}. The scores are {', '.join(METRICS)}.")
    read_baselines(baseline_path(run))


@check(evaluation)
def scores_reach_floors(run: FlightRun) -> Finding:
    """Each score named in checks.floors is at or above its floor."""
    floors = run.settings.checks.floors
    if not floors:
        return Finding("skipped", "No floors are set")
    return _compare(run, floors, lambda photo: floors, "the floor")


@check(evaluation)
def scores_hold_baseline(run: FlightRun) -> Finding:
    """No score has fallen from the recorded baseline by more than checks.tolerance."""
    path, settings = baseline_path(run), run.settings.checks
    baseline = read_baselines(path).get(run.flight.name)
    if run.sample:
        return Finding("skipped", "A sample is not compared with a baseline")
    if baseline is None:
        # Whoever names a file expects a comparison.
        return Finding("warning" if settings.baseline else "skipped", f"{path} holds no baseline of this flight")
    return _compare(
        run, baseline.scores, lambda photo: baseline.photos.get(photo, {}), "the baseline", settings.tolerance
    )


def _compare(
    run: FlightRun, wanted: Scores, wanted_of: Callable[[str], Scores], source: str, tolerance: float = 0
) -> Finding:
    def shortfalls(scores: Scores, limits: Scores) -> dict[str, str]:
        low = [name for name, limit in limits.items() if name in scores and scores[name] < limit - tolerance]
        return {name: f"{name} {scores[name]:.3f} < {limits[name]:.3f}" for name in low}

    scores = scores_in(run.index(evaluation).notes["metrics"])
    if low := shortfalls(scores, wanted):
        faults = {}
        for photo, own in photo_scores(run).items():
            if reasons := [text for name, text in shortfalls(own, wanted_of(photo)).items() if name in low]:
                faults[photo] = ", ".join(reasons)
        return Finding("failed", f"Below {source}: {', '.join(low.values())}", faults)
    if missing := [name for name in wanted if name not in scores]:
        return Finding("warning", f"The flight's labels give no {', '.join(missing)} to compare with {source}")
    return Finding("passed", f"No score is below {source}")
