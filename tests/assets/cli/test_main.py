import subprocess
import sys

import pytest

from sd_assets.graph.flight_run import FlightRun


def test_help_imports_nothing_heavy():
    code = "import sys, sd_assets.cli.main; print({'dagster', 'numpy', 'pydantic', 'torch'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("error", "status", "start"),
    [(KeyboardInterrupt(), 130, "Interrupted."), (KeyError("x"), 1, "Error: KeyError: 'x'")],
)
def test_the_unexpected_gets_one_line(towerseg, flight, monkeypatch, error, status, start):
    def fail(run, step):
        raise error

    monkeypatch.setattr(FlightRun, "make", fail)
    result = towerseg("run", flight)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, line.startswith(start)) == (status, True)
