"""Running a line job in this process."""

from typing import Any

import dagster as dg

from sd_assets.definitions import build_definitions
from sd_assets.launching import execute
from sd_assets.lines.assets import build_lines
from sd_assets.pipeline import Request


def materialize_lines(
    request: Request, job_name: str, verbose: bool, flight: str | None = None, ops: dict[str, Any] | None = None
) -> dict[str, Any]:
    """Each asset's result, by its name."""
    job = dg.Definitions.merge(build_definitions(request), build_lines(request)).resolve_job_def(job_name)
    events = execute(request, job, ops or {}, verbose, flight).get_asset_materialization_events()
    made = [event.step_materialization_data.materialization for event in events]
    return {each.asset_key.to_user_string(): each.metadata["result"].value for each in made}
