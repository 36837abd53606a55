"""The steps of a flight, and a request to run them."""

from dataclasses import dataclass, field

from sd_assets.delivery.report.assets import report
from sd_assets.graph.flight_run import FlightRun, Progress, no_progress
from sd_assets.graph.steps import Step
from sd_resources.data_folder import DataFolder
from sd_resources.settings import Settings
from sd_resources.settings.loading import Layer

LAST_STEP = report
STEPS: dict[str, Step] = {step.name: step for step in LAST_STEP.lineage}


@dataclass(frozen=True)
class Request:
    """A data folder, with what the command line adds for one call."""

    data: DataFolder
    overrides: Layer = field(default_factory=dict)
    sample: int | None = None
    progress: Progress = no_progress

    def settings_for(self, flight: str) -> Settings:
        return self.data.settings_file.settings_for(flight, self.overrides)

    def open(self, flight: str) -> FlightRun:
        known = self.data.registry.get(flight)
        return FlightRun(self.data, known, self.settings_for(known.name), LAST_STEP, self.sample, self.progress)
