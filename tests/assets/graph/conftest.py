import itertools
import json
import shutil

import pytest
import tomlkit

from tests.assets.graph.processes import Command


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, tiny_settings, rendered_flight):
    """A data folder in which `rendered_flight` ran without incident. Copy it to change it."""
    data = tmp_path_factory.mktemp("undisturbed")
    (data / "towerseg.toml").write_text(tomlkit.dumps(tiny_settings | {"exports": {"formats": ["csv"]}}))
    with Command(data / "log", "run", rendered_flight, "--data", data) as command:
        assert command.wait() == 0, command.log.read_text()
    assert json.loads((data / "exports/orbit/instances.json").read_text())["annotations"]
    return data


@pytest.fixture
def new_data(tmp_path, undisturbed):
    """Makes an empty data folder with the undisturbed run's settings, and these under [deployment]."""
    numbers = itertools.count()

    def make(**deployment):
        data = tmp_path / f"data{next(numbers)}"
        data.mkdir()
        shutil.copy(undisturbed / "towerseg.toml", data)
        with (data / "towerseg.toml").open("a") as file:
            file.write(tomlkit.dumps({"deployment": deployment}))
        return data

    return make


@pytest.fixture
def start_run(tmp_path, rendered_flight):
    numbers = itertools.count()

    def start(data, *options, prepare=None):
        log = tmp_path / f"{next(numbers)}.log"
        return Command(log, "run", rendered_flight, "--data", data, *options, prepare=prepare)

    return start
