"""The Dagster instance that the command line and the UI share."""

import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from sd_resources.data_folder import DataFolder
from sd_resources.files import write_atomically

MODEL_POOL = "models"
HOST_TAG = "towerseg/host"
SECONDS_TO_START = 180
UNDER_WAY = [dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.CANCELING]

DAGSTER_YAML = """\
telemetry:
  enabled: false
nux:
  enabled: false

# How many runs from the UI may hold models at once. By run, since a killed step would keep its slot for ever.
concurrency:
  pools:
    granularity: run
    default_limit: 1

python_logs:
  managed_python_loggers: [towerseg]

# Capturing stdout and stderr would take the terminal away from the progress bar.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""


def open_instance(data: DataFolder) -> dg.DagsterInstance:
    """Writes dagster.yaml the first time only, so that a team's edits stay."""
    data.dagster_home.mkdir(parents=True, exist_ok=True)
    config = data.dagster_home / "dagster.yaml"
    # Two first runs would both create the databases.
    with FileLock(data.dagster_home / "setup.lock"):
        if not config.exists():
            write_atomically(config, DAGSTER_YAML.encode())
        instance = dg.DagsterInstance.from_config(str(data.dagster_home))
        # Dagster's queue lets every run through on the pass that first meets a pool.
        if MODEL_POOL not in instance.event_log_storage.get_concurrency_keys():
            instance.event_log_storage.initialize_concurrency_limit_to_default(MODEL_POOL)
        clear_dead_runs(data, instance)
    return instance


@contextmanager
def staying_alive(data: DataFolder, instance: dg.DagsterInstance | None, run: dg.DagsterRun | None) -> Iterator[None]:
    """Holds a lock for as long as the run's process lives. The system lets go of it however the process ends."""
    if instance is None or run is None:
        yield
        return
    run_id = run.run_id
    with FileLock(_lock_path(data, run_id)):
        instance.add_run_tags(run_id, {HOST_TAG: socket.gethostname()})
        try:
            yield
        finally:
            # The run is closed only after this, and must not look dead meanwhile.
            instance.add_run_tags(run_id, {HOST_TAG: ""})
    _lock_path(data, run_id).unlink(missing_ok=True)


def clear_dead_runs(data: DataFolder, instance: dg.DagsterInstance) -> None:
    """Fails the runs whose process has gone, which would hold the pool for ever. Other machines' runs are left."""
    for record in instance.get_run_records(dg.RunsFilter(statuses=UNDER_WAY)):
        run, idle_seconds = record.dagster_run, time.time() - record.update_timestamp.timestamp()
        if run.tags.get(HOST_TAG) == socket.gethostname():
            with suppress(Timeout):
                with FileLock(_lock_path(data, run.run_id), blocking=False):
                    instance.report_run_failed(run, "The run's process has gone. Finished photos are kept.")
                _lock_path(data, run.run_id).unlink(missing_ok=True)
        elif not run.tags.get(HOST_TAG) and _holds_pool(run) and idle_seconds > SECONDS_TO_START:
            instance.report_run_failed(run, "The run's process went while it was starting or ending.")


def _holds_pool(run: dg.DagsterRun) -> bool:
    return MODEL_POOL in ((run.run_op_concurrency and run.run_op_concurrency.all_pools) or ())


def _lock_path(data: DataFolder, run_id: str) -> Path:
    return data.dagster_home / "running" / f"{run_id}.lock"
