"""The Dagster instance that the command line and the UI share."""

import dagster as dg
from filelock import FileLock

from sd_resources.data_folder import DataFolder
from sd_resources.files import write_atomically

DAGSTER_YAML = """\
telemetry:
  enabled: false
"""


def open_instance(data: DataFolder) -> dg.DagsterInstance:
    """Writes dagster.yaml the first time only, so that a team's edits stay."""
    data.dagster_home.mkdir(parents=True, exist_ok=True)
    config = data.dagster_home / "dagster.yaml"
    # Two first runs would both create the databases.
    with FileLock(data.dagster_home / "setup.lock"):
        if not config.exists():
            write_atomically(config, DAGSTER_YAML.encode())
        return dg.DagsterInstance.from_config(str(data.dagster_home))
