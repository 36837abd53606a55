"""`check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sd_assets.cli.options import (
    DEFAULT_DATA,
    AsJson,
    Assignments,
    Data,
    Preset,
    Verbose,
    err,
    make_request,
    one_line_errors,
)
from sd_assets.cli.running import finish
from sd_resources.errors import InputError

if TYPE_CHECKING:
    from sd_assets.cli.outcomes import Flights
    from sd_assets.pipeline import Request


@one_line_errors()
def check(
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="[FLIGHT or FOLDER]...", help="Every known flight, if none is given.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", dir_okay=False, help="Write JUnit XML here.")] = None,
    allow_warnings: Annotated[
        bool, typer.Option("--allow-warnings", help="Let warnings pass, such as a photo with no tower.")
    ] = False,
    baseline: Annotated[Path | None, typer.Option(metavar="FILE", help="Sets checks.baseline for this call.")] = None,
    record: Annotated[bool, typer.Option("--record-baseline", help="Make these scores the baseline.")] = False,
    preset: Preset = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Bring flights up to date and report their checks. Exits with 1 on a failure or a warning."""
    from sd_assets.cli.junit import junit_xml
    from sd_assets.cli.outcomes import run_flights
    from sd_assets.cli.summary import print_checks
    from sd_resources.files import write_atomically

    request = make_request(
        data, preset, [*(assignments or []), *([f"checks.baseline={baseline.resolve()}"] if baseline else [])]
    )
    flights = _flights(request, targets or request.data.registry.names())
    if record:
        flights = _record_baselines(request, flights, verbose)
    outcomes = run_flights(request, flights, verbose, None if as_json else print_checks)
    if junit:
        write_atomically(junit, junit_xml(outcomes, allow_warnings))
    finish(outcomes, as_json, allow_warnings)


def _flights(request: "Request", targets: list[str]) -> "Flights":
    """A known flight's name is that flight; anything else is a folder."""
    from sd_assets.cli.outcomes import admit

    if not targets:
        raise InputError("There are no flights to check. Give a folder of photos.")
    known = request.data.registry.names()
    folders = [target for target in targets if target not in known]
    return {**dict.fromkeys(target for target in targets if target in known), **admit(request, folders)}


def _record_baselines(request: "Request", flights: "Flights", verbose: bool) -> "Flights":
    """Gives the flights that can then be checked against their new baselines."""
    from sd_assets.cli.outcomes import run_flights
    from sd_assets.evaluation.baselines import record_baseline

    def record(flight: str, indexes: object) -> None:
        path = record_baseline(request.open(flight))
        err.print(f"{flight}: baseline recorded in {path}" if path else f"{flight}: no scores to record")

    outcomes = run_flights(request, flights, verbose, record)
    return {flight: outcome if outcome.error else None for flight, outcome in outcomes.items()}


COMMANDS = [check]
