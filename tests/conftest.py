import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
import tomlkit
from typer.testing import CliRunner

from sd_assets.cli.main import app
from sd_resources.flights.sample import write_flight

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def tiny_weights(tmp_path_factory):
    from tests.tiny_models import save_tiny_models

    return save_tiny_models(tmp_path_factory.mktemp("weights"))


@pytest.fixture(scope="session")
def tiny_settings(tiny_weights):
    """The `open` preset on small seeded models. They know no towers, so the thresholds let everything through."""
    kinds = {"saliency": "dinov2", "describer": "dinov2", "depth": "dpt", "segmenter": "sam"}
    return {role: {"weights": str(tiny_weights[kind])} for role, kind in kinds.items()} | {
        "prior": {"saliency_threshold": 0},
        "views": {"max_views": 1},
        "detector": {"points": 8},
        "refine": {"min_score": 0},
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
