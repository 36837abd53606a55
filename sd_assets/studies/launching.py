"""Materializing a study in this process."""

from typing import Any

import dagster as dg

from sd_assets.definitions import build_definitions
from sd_assets.graph.instance import open_instance
from sd_assets.pipeline import Request


def materialize_study(request: Request, name: str, config: dict[str, Any], verbose: bool = False) -> dict[str, Any]:
    """The study's result, with the `folder` of its files. Dagster records the run, so the UI shows it too."""
    run_config = {
        "ops": {name: {"config": config}},
        "loggers": {"console": {"config": {"log_level": "DEBUG" if verbose else "CRITICAL"}}},
    }
    with open_instance(request.data) as instance:
        try:
            run = dg.materialize([build_definitions(request).resolve_assets_def(name)], run_config, instance)
        except dg.DagsterExecutionInterruptedError as interruption:
            raise KeyboardInterrupt from interruption
    [made] = run.asset_materializations_for_node(name)
    values: dict[str, Any] = {key: entry.value for key, entry in made.metadata.items()}
    return values["result"] | {"folder": values["folder"]}
