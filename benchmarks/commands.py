"""Rows that time a whole command, from the shell's point of view."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator

import tomlkit

from benchmarks.bench import Bench, MismatchError
from benchmarks.flights import data_folder, first_run
from benchmarks.inputs import flight_of, settings_of
from sd_resources.data_folder import DataFolder

# The `towerseg` command, which also names each photo that it opens.
COMMAND = """
import sys
def note(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".jpg") and "r" in (arguments[1] or "r"):
        print("OPENED", arguments[0], file=sys.stderr)
sys.addaudithook(note)
from sd_assets.cli.main import app
app()
"""


def idle(bench: Bench) -> Iterator[str]:
    """A run of 2,000 photos with nothing to do. Target: 15 s, opening no photo."""
    count = bench.count(2000)
    command = ["run", str(flight_of(bench, "idle", count)), "--json", *_data_option(bench)]
    _, first = _towerseg(*command)
    if first.stderr.count("OPENED") < count:
        raise MismatchError("The first run was not seen to open its photos")
    seconds, second = _towerseg(*command)
    computed = sum(asset["computed"] for asset in json.loads(second.stdout)["flights"]["idle"]["assets"].values())
    yield f"{seconds:.1f} s for {count} photos; {computed} computed, {second.stderr.count('OPENED')} opened"


def startup(bench: Bench) -> Iterator[str]:
    """`--help`, and `status` of the flights that have run so far. Targets: 0.5 s and 3 s."""
    yield f"--help {_towerseg('--help')[0]:.2f} s"
    option = _data_option(bench)
    flights = DataFolder(data_folder(bench)).registry.names()
    photos = sum(len(list((bench.scratch / flight).glob("*.jpg"))) for flight in flights)
    yield f"status {_towerseg('status', *option)[0]:.2f} s, with {photos} photos in {len(flights)} flights"


def _data_option(bench: Bench) -> list[str]:
    first_run(bench)
    (data_folder(bench) / "towerseg.toml").write_text(tomlkit.dumps(settings_of(bench, "open")))
    return ["--data", str(data_folder(bench))]


def _towerseg(*arguments: str) -> tuple[float, subprocess.CompletedProcess[str]]:
    started = time.perf_counter()
    result = subprocess.run([sys.executable, "-c", COMMAND, *arguments], capture_output=True, text=True)
    if result.returncode:
        raise MismatchError(f"towerseg {arguments[0]} exited with {result.returncode}: {result.stderr[-500:]}")
    return time.perf_counter() - started, result
