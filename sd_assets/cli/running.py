"""`run` and `demo`."""

import json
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

if TYPE_CHECKING:
    from sd_assets.cli.outcomes import Flights, Outcome
    from sd_assets.pipeline import Request

SAMPLE_FLIGHT = "sample"


@one_line_errors()
def run(
    folders: Annotated[list[str], typer.Argument(metavar="FOLDER...", help="A folder of photos per flight.")],
    name: Annotated[str | None, typer.Option(help="The flight's name, when the folder's will not do.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N evenly spaced photos.")] = None,
    labels: Annotated[str | None, typer.Option(metavar="PATH", help="Labels to score against; remembered.")] = None,
    examples: Annotated[
        str | None, typer.Option(metavar="PATH", help="A few labelled photos of what to find; remembered.")
    ] = None,
    preset: Preset = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Find the components in each folder's photos. Only what has changed is computed."""
    from sd_assets.cli.outcomes import admit

    request = make_request(data, preset, assignments, sample)
    _run_and_report(request, admit(request, folders, name, labels, examples), as_json, verbose)


@one_line_errors()
def demo(
    preset: Preset = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Render the sample flight and run it."""
    from sd_assets.cli.outcomes import admit
    from sd_resources.flights.sample import write_flight

    request = make_request(data, preset, assignments)
    folder = request.data.root / "flights" / SAMPLE_FLIGHT
    if not folder.exists():
        err.print("Rendering the sample flight")
        partial = folder.with_name(f".{SAMPLE_FLIGHT}.partial")
        write_flight(partial)
        partial.rename(folder)
    _run_and_report(request, admit(request, [str(folder)]), as_json, verbose)


def register(
    request: "Request",
    folders: list[str],
    name: str | None = None,
    labels: str | None = None,
    examples: str | None = None,
) -> list[str]:
    """The flights' names, for work that needs them all: nothing is registered unless every folder will do."""
    from sd_assets.cli.registering import name_folders
    from sd_assets.intake.registration import identify

    flights = [identify(request.data, place, name, labels, examples) for place in name_folders(folders, name).values()]
    for flight in flights:
        request.data.registry.save(flight)
    return [flight.name for flight in flights]


def _run_and_report(request: "Request", flights: "Flights", as_json: bool, verbose: bool) -> None:
    from sd_assets.cli.outcomes import run_flights
    from sd_assets.cli.summary import print_summary

    finish(run_flights(request, flights, verbose, None if as_json else print_summary), as_json)


def finish(outcomes: dict[str, "Outcome"], as_json: bool, allow_warnings: bool = True) -> None:
    """Exits with the worst status of any flight."""
    if as_json:
        print(json.dumps({"flights": {flight: outcome.as_json() for flight, outcome in outcomes.items()}}))
    raise typer.Exit(max(outcome.status(allow_warnings) for outcome in outcomes.values()))


COMMANDS = [demo, run]
