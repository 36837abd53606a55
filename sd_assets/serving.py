"""Dagster's web server and daemon, on the instance that the command line uses."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sd_assets.arrivals import new_folders, register_arrival
from sd_assets.graph.dagster_assets import PARTITIONS
from sd_assets.graph.instance import open_instance
from sd_resources.data_folder import DATA_VARIABLE, DataFolder
from sd_resources.errors import InputError
from sd_resources.files import write_atomically

WORKSPACE = b"load_from: [{python_module: {module_name: sd_assets.definitions, location_name: towerseg}}]\n"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SECONDS_TO_STOP = 10


def serve(
    data: DataFolder, host: str, port: int, verbose: bool, say: Callable[[str], None], on_ready: Callable[[], None]
) -> None:
    """Returns when it is told to stop, and has then ended every process that it started."""
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise InputError(f"The UI cannot listen on {host}:{port} ({error.strerror}). Try another --port.") from error
    say("Starting Dagster")
    data.flights.mkdir(parents=True, exist_ok=True)
    for folder in new_folders(data):
        register_arrival(data, folder, say)
    with open_instance(data) as instance:
        instance.add_dynamic_partitions(PARTITIONS, data.registry.names())

    with _noting_stop_signals() as stops, _dagster(data, host, port, verbose) as process:
        ready = False
        while not stops:
            if process.poll() is not None:
                raise ChildProcessError(f"Dagster has stopped. See {data.dagster_home / 'ui.log'}, or use --verbose.")
            if not ready and (ready := _answers(host, port)):
                on_ready()
            time.sleep(0.2)


@contextmanager
def _noting_stop_signals() -> Iterator[list[int]]:
    """Nothing is raised, so a second Ctrl-C cannot cut the cleaning up short."""
    stops: list[int] = []
    before = {each: signal.signal(each, lambda number, frame: stops.append(number)) for each in STOP_SIGNALS}
    try:
        yield stops
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@contextmanager
def _dagster(data: DataFolder, host: str, port: int, verbose: bool) -> Iterator[subprocess.Popen]:
    """In a process group of its own, which its servers and runs inherit."""
    workspace = data.dagster_home / "workspace.yaml"
    write_atomically(workspace, WORKSPACE)
    command = [sys.executable, "-m", "dagster", "dev", "-w", str(workspace), "--host", host, "--port", str(port)]
    environment = os.environ | {"DAGSTER_HOME": str(data.dagster_home), DATA_VARIABLE: str(data.root)}
    with (data.dagster_home / "ui.log").open("wb") as log:
        output = None if verbose else log
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGINT)
            process.wait(SECONDS_TO_STOP)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _answers(host: str, port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0
