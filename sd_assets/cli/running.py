"""`run` and `demo`."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from sd_assets.cli.options import (
    DEFAULT_DATA,
    FAILED,
    AsJson,
    Assignments,
    Data,
    Preset,
    Verbose,
    err,
    make_request,
    one_line_errors,
)
from sd_resources.errors import InputError

if TYPE_CHECKING:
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
    request = make_request(data, preset, assignments, sample)
    run_flights(request, register(request, folders, name, labels, examples), as_json, verbose)


@one_line_errors()
def demo(
    preset: Preset = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Render the sample flight and run it."""
    from sd_resources.flights.sample import write_flight

    request = make_request(data, preset, assignments)
    folder = request.data.root / "flights" / SAMPLE_FLIGHT
    if not folder.exists():
        err.print("Rendering the sample flight")
        partial = folder.with_name(f".{SAMPLE_FLIGHT}.partial")
        write_flight(partial)
        partial.rename(folder)
    run_flights(request, register(request, [str(folder)]), as_json, verbose)


def register(
    request: "Request",
    folders: list[str],
    name: str | None = None,
    labels: str | None = None,
    examples: str | None = None,
) -> list[str]:
    """The flights' names. Nothing is registered unless every folder will do."""
    from sd_assets.intake.registration import identify
    from sd_resources.data_folder import locate

    places = list(dict.fromkeys(map(locate, folders)))
    if name and len(places) > 1:
        raise InputError("--name names one flight, so give one folder with it.")
    flights = [identify(request.data, place, name, labels, examples) for place in places]
    names = [flight.name for flight in flights]
    for flight in flights:
        if [other.casefold() for other in names].count(flight.name.casefold()) > 1:
            raise InputError(f"Two of these folders are called {flight.name}. Run them one by one, with --name.")
    for flight in flights:
        request.data.registry.save(flight)
    return names


def run_flights(request: "Request", flights: list[str], as_json: bool, verbose: bool) -> None:
    from sd_assets.cli import summary
    from sd_assets.cli.progress import show_progress
    from sd_assets.launching import materialize

    results = {}
    for flight in flights:
        with show_progress(verbose) as progress:
            indexes = materialize(replace(request, progress=progress), flight, verbose)
        results[flight] = summary.as_json(indexes)
        if not as_json:
            summary.print_summary(flight, indexes)
    if as_json:
        print(json.dumps({"flights": results}))
    if any(result["failed"] for result in results.values()):
        raise typer.Exit(FAILED)
