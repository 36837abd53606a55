"""What each line asset does, without Dagster."""

import json
from pathlib import Path
from typing import Any

from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import Step
from sd_assets.lines.dataset import Dataset, load_dataset
from sd_assets.lines.evaluating import cost_of, evaluate_model
from sd_assets.lines.shelf import Shelf
from sd_assets.lines.steps import line_report
from sd_assets.lines.training import train_model
from sd_assets.pipeline import Request
from sd_resources.digests import digest_of
from sd_resources.files import write_atomically
from sd_resources.models.lines.card import read_card
from sd_resources.settings.lines import DatasetSettings, LineSettings
from sd_resources.store.indexes import index_path, save_index
from sd_resources.store.leases import take_lease
from sd_resources.store.pins import pin

# No flight's name holds a plus sign.
FOLDER = "+lines"


class Workshop:
    """It lives as long as one run, whose assets share the data set and each flight's results through it."""

    def __init__(self, request: Request) -> None:
        self.request, self.shelf = request, Shelf(request.data)
        self.settings = request.settings_for("").lines
        self._datasets: dict[DatasetSettings, Dataset] = {}
        self._runs: dict[str, FlightRun] = {}

    def require_model(self) -> Path:
        """Its path, once it is known to be a line model."""
        read_card(path := self.shelf.require(self.settings.model))
        return path

    @property
    def folder(self) -> Path:
        """For what is made from the model alone."""
        return self.request.data.exports / FOLDER / self.shelf.path_of(self.settings.model).stem

    def dataset(self, settings: DatasetSettings) -> Dataset:
        if settings not in self._datasets:
            store = self.request.data.store
            take_lease(store)
            dataset = load_dataset(self.request.data, settings, self.request.progress)
            path = index_path(store, FOLDER, "line_dataset", digest_of(dataset.settings.source)[:16])
            save_index(path, dataset.index)
            pin(store, "last line data set", [path])
            self._datasets[settings] = dataset
        return self._datasets[settings]

    def train(self) -> dict[str, Any]:
        return train_model(self.shelf, self.dataset(self.settings.dataset), self.settings, self.request.progress)

    def evaluate(self, part: str) -> dict[str, Any]:
        """On the data set that the settings name, or else on the model's own."""
        card = read_card(self.require_model())
        dataset = self.dataset(self.settings.dataset if self.settings.dataset.source else card.dataset)
        settings, store = self._with_path(self.settings), self.request.data.store
        result = {
            "model": self.folder.name,
            "dataset": dataset.settings.model_dump(mode="json"),
            **evaluate_model(store, dataset, card, settings, part, self.request.progress),
            **cost_of(card.network, len(card.classes), settings.precision),
        }
        write_atomically(self.folder / f"evaluation-{part}.json", json.dumps(result, indent=1).encode())
        return result

    def make(self, flight: str, step: Step) -> FlightRun:
        """Runs a step of the flight, and those before it."""
        if flight not in self._runs:
            request, settings = self.request, self.request.settings_for(flight)
            settings = settings.model_copy(update={"lines": self._with_path(settings.lines)})
            known = request.data.registry.get(flight)
            self._runs[flight] = FlightRun(request.data, known, settings, line_report, request.sample, request.progress)
        run = self._runs[flight]
        pin(run.store, f"last line run of {flight}", map(run.index_path, line_report.lineage))
        run.make_through(step)
        return run

    def _with_path(self, settings: LineSettings) -> LineSettings:
        return settings.model_copy(update={"model": str(self.shelf.require(settings.model))})
