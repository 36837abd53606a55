"""Labelled flights under changed settings, through the same steps and the same cache as a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from upath import UPath

from sd_assets.evaluation.assets import evaluation, flight_evaluation, scored_labels
from sd_assets.evaluation.matching import Match
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import Step
from sd_assets.intake.assets import examples, labels
from sd_assets.pipeline import Request
from sd_resources.errors import InputError
from sd_resources.settings import Settings
from sd_resources.settings.loading import parse_assignments, resolve_settings
from sd_resources.store.pins import pin
from sd_resources.structures import Instances

GROUP = "studies"

Changes = Mapping[str, float | str | bool]
"""Values by dotted key, such as `refine.min_score`."""


def changed(settings: Settings, changes: Changes) -> Settings:
    return assigned(settings, [f"{key}={value}" for key, value in changes.items()])


def assigned(settings: Settings, assignments: Sequence[str]) -> Settings:
    return resolve_settings(settings.model_dump(), parse_assignments(assignments))


@dataclass
class Study:
    """Remembers the indexes that its variants used, and by `flight/photo` why a photo failed in any of them."""

    name: str
    request: Request
    used: list[UPath] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)

    def flights(self, names: Sequence[str]) -> list[str]:
        """These known flights in order of name, or else all that have labels."""
        registry = self.request.data.registry
        if names:
            return sorted({registry.get(name).name for name in names})
        labelled = [name for name in registry.names() if labels.sources(self.request.open(name))]
        if not labelled:
            raise InputError("No known flight has labels. Give a folder with a labels.json, or with --labels PATH.")
        return labelled

    def settings(self, flight: str, preset: str) -> Settings:
        """The flight's settings, under `preset` unless that is empty."""
        overrides = {**self.request.overrides, **({"preset": preset} if preset else {})}
        return self.request.data.settings_file.settings_for(flight, overrides)

    def open(self, flight: str, settings: Settings) -> FlightRun:
        data = self.request.data
        return FlightRun(
            data, data.registry.get(flight), settings, evaluation, self.request.sample, self.request.progress
        )

    def labels(self, flight: str, settings: Settings) -> dict[str, Instances]:
        """The labels that evaluation will score against. No model runs."""
        run = self.open(flight, settings)
        run.make_through(labels)
        run.make_through(examples)
        scored = scored_labels(run)
        if not scored:
            raise InputError(f"{flight} has no labelled photo to score (examples are not). Give it --labels PATH.")
        return scored

    def fetch_models(self, flight: str, settings: Settings) -> None:
        """So that a later variant's missing model is named before any long work. A cluster's workers get their own."""
        if not self.request.data.deployment.scheduler:
            self.open(flight, settings).fetch_models()

    def make(self, run: FlightRun, step: Step) -> None:
        run.make_through(step)
        self.used += [run.index_path(each) for each in step.lineage]
        self.failures |= {f"{run.flight.name}/{name}": why for name, why in run.failures(step).items()}

    def evaluate(self, flight: str, settings: Settings) -> FlightRun:
        run = self.open(flight, settings)
        self.make(run, evaluation)
        return run

    def matches(self, flight: str, settings: Settings) -> dict[str, Match]:
        return flight_evaluation(self.evaluate(flight, settings)).value.matches

    def pin(self) -> None:
        """Has `gc` keep this study's entries in place of those of the last one of its name."""
        pin(self.request.data.store, self.name, self.used)
