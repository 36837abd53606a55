"""A check is a plain function of a flight's run, so the UI and the command line report the same findings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from inspect import getdoc
from typing import Any, Literal

from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import PhotoStep, Step
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index
from sd_resources.structures import Photo
from sd_resources.structures.records import PlainRecord

Status = Literal["passed", "skipped", "warning", "failed"]
"""A warning is something that a sound flight may hold, such as a photo of the ground. A failure is not."""

NOTE = "checks"


@dataclass(frozen=True)
class Finding(PlainRecord):
    """`photos` names those at fault, each with the reason."""

    status: Status
    message: str
    photos: dict[str, str] = field(default_factory=dict)

    @property
    def ok(self) -> bool:
        return self.status in ("passed", "skipped")

    def photo_lines(self, limit: int | None = None) -> list[str]:
        lines = [f"{name}: {why}" for name, why in list(self.photos.items())[:limit]]
        return lines + [f"and {len(self.photos) - len(lines)} more"] * (len(lines) < len(self.photos))


@dataclass(frozen=True)
class Check:
    name: str
    description: str
    step: Step
    function: Callable[[FlightRun], Finding]


def check(step: Step) -> Callable[[Callable[[FlightRun], Finding]], Check]:
    return lambda function: Check(function.__name__, getdoc(function) or "", step, function)


def blame(faults: dict[str, str], total: int, what: str, status: Status) -> Finding:
    """Passes when no photo is at fault. `what` follows "2 of 9 photos"."""
    return Finding(status if faults else "passed", f"{len(faults)} of {total} photos {what}", faults)


@dataclass(frozen=True)
class _Faults(PlainRecord):
    reasons: dict[str, str]


def find_faults(
    run: FlightRun, step: PhotoStep, fault: Callable[[Photo, Any], str | None], version: int = 1
) -> dict[str, str]:
    """What `fault` says against each photo's value. It reads every entry, so the answer is kept in the store."""

    def look() -> _Faults:
        return _Faults({photo.name: why for photo in run.photos(step) if (why := fault(photo, run.value(step, photo)))})

    inputs = [fault.__name__, version, run.index(step).data_version]
    return FlightEntry(run.store, "checks", inputs, _Faults, look).value.reasons


def note_findings(index: Index, findings: Mapping[str, Finding]) -> None:
    index.notes[NOTE] = {name: finding.to_record() for name, finding in findings.items()}


def findings_of(indexes: Mapping[str, Index]) -> dict[str, Finding]:
    """By the checks' names."""
    notes = [index.notes.get(NOTE, {}) for index in indexes.values()]
    return {name: Finding.from_record(record) for note in notes for name, record in note.items()}
