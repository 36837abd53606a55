import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
import tomlkit
from typer.testing import CliRunner

from sd_assets.cli.main import app
from sd_resources.flights.sample import write_flight
from tests.speed import freeze_heap


@pytest.fixture(scope="module", autouse=True)
def frozen_heap():
    freeze_heap()


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    from tests.tiny_models import save_tiny_models

    return save_tiny_models(tmp_path_factory.mktemp("weights"))


@pytest.fixture(scope="session")
def tiny_settings(tiny_weights, tmp_path_factory):
    """The `open` preset on small seeded models. They know no towers, so SAM ranks and every score and size passes."""
    from tests.tiny_models import save_layerless_dinov2

    dinov2 = save_layerless_dinov2(tmp_path_factory.mktemp("dinov2"))
    weights = {"saliency": dinov2, "describer": dinov2, "depth": tiny_weights["dpt"], "segmenter": tiny_weights["sam"]}
    return {role: {"weights": str(path)} for role, path in weights.items()} | {
        "prior": {"saliency_threshold": 0},
        "views": {"max_views": 1},
        "detector": {"points": 8},
        "ranking": {"method": "detector"},
        "refine": {"min_score": 0, "max_size": 1},
    }


@pytest.fixture
def data(tmp_path, tiny_settings):
    """A data folder whose towerseg.toml holds `tiny_settings`."""
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "towerseg.toml").write_text(tomlkit.dumps(tiny_settings))
    return folder


@pytest.fixture(scope="session")
def rendered_flight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rendered") / "orbit"
    write_flight(folder, count=3, size_wh=(320, 240))
    return folder


@pytest.fixture
def flight(tmp_path, rendered_flight):
    """A folder `orbit` of three labelled photos, which the test may change."""
    return Path(shutil.copytree(rendered_flight, tmp_path / "orbit"))


@pytest.fixture
def towerseg(data):
    """Calls the command line on `data`, in this process."""

    def call(*arguments):
        return CliRunner().invoke(app, [*map(str, arguments), "--data", str(data)], catch_exceptions=False)

    return call


@pytest.fixture
def run(towerseg):
    """Runs one flight, and gives its part of the JSON output."""

    def call(*arguments, status=0):
        result = towerseg("run", *arguments, "--json")
        assert result.exit_code == status, result.output
        [report] = json.loads(result.stdout)["flights"].values()
        return report

    return call


@pytest.fixture
def network_calls(monkeypatch):
    """Counts calls of the real adapters by method. Clear it to start a count."""
    from sd_resources.models import registry

    calls, load = Counter(), registry.load

    class Counted:
        def __init__(self, model):
            self.model = model

        def __getattr__(self, name):
            if name != "input_size":
                calls[name] += 1
            return getattr(self.model, name)

    monkeypatch.setattr(registry, "load", lambda role, choice: Counted(load(role, choice)))
    return calls
