"""Running several flights, so that one that goes wrong costs the others nothing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sd_assets.cli import summary
from sd_assets.cli.options import FAILED, exit_status, print_error
from sd_assets.cli.progress import show_progress
from sd_assets.cli.registering import name_folders
from sd_assets.graph.checks import Finding, findings_of
from sd_assets.intake.registration import identify
from sd_assets.pipeline import Request
from sd_assets.wording import describe
from sd_resources.errors import InputError
from sd_resources.store.indexes import Index


@dataclass(frozen=True)
class Outcome:
    """A flight's indexes, or else the error that stopped it with its exit status."""

    indexes: dict[str, Index] = field(default_factory=dict)
    error: str = ""
    error_status: int = 0

    @property
    def findings(self) -> dict[str, Finding]:
        return findings_of(self.indexes)

    def status(self, allow_warnings: bool = True) -> int:
        bad = ("failed",) if allow_warnings else ("failed", "warning")
        failed = summary.failures_of(self.indexes) or any(each.status in bad for each in self.findings.values())
        return self.error_status or (FAILED if failed else 0)

    def as_json(self) -> dict[str, Any]:
        return {"error": self.error} if self.error else summary.as_json(self.indexes)


Flights = Mapping[str, Outcome | None]
"""By name: None for a flight that is ready to run, or how it was refused."""


def admit(
    request: Request,
    folders: list[str],
    name: str | None = None,
    labels: str | None = None,
    examples: str | None = None,
) -> Flights:
    """A folder that will not do is reported at once, before any flight runs."""
    flights: dict[str, Outcome | None] = {}
    for each, place in name_folders(folders, name).items():
        try:
            flight = identify(request.data, place, name, labels, examples)
            request.data.registry.save(flight)
            flights[flight.name] = None
        except InputError as error:
            flights[each] = _stopped(error)
    return flights


def run_flights(
    request: Request, flights: Flights, verbose: bool, show: Callable[[str, dict[str, Index]], None] | None
) -> dict[str, Outcome]:
    """`show` is called as each flight finishes."""
    outcomes = {}
    for flight, refusal in flights.items():
        outcomes[flight] = refusal or _run(request, flight, verbose, f"{flight}: " if len(flights) > 1 else "")
        if show and not outcomes[flight].error:
            show(flight, outcomes[flight].indexes)
    return outcomes


def _run(request: Request, flight: str, verbose: bool, prefix: str) -> Outcome:
    from sd_assets.launching import materialize

    try:
        with show_progress(verbose) as progress:
            return Outcome(materialize(replace(request, progress=progress), flight, verbose))
    except Exception as error:
        return _stopped(error, prefix)


def _stopped(error: Exception, prefix: str = "") -> Outcome:
    print_error(error, prefix)
    return Outcome(error=describe(error), error_status=exit_status(error))
