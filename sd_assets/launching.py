"""Running a job in this process. Dagster records the run, so the UI shows it too."""

import logging
from typing import Any

import dagster as dg

from sd_assets.definitions import FLIGHT_JOB, build_definitions, flight_opener
from sd_assets.graph.dagster_assets import PARTITIONS
from sd_assets.graph.full_disk import naming_a_full_disk
from sd_assets.graph.instance import open_instance
from sd_assets.pipeline import STEPS, Request
from sd_resources.store.indexes import Index

logger = logging.getLogger("towerseg")


def materialize(request: Request, flight: str, verbose: bool = False) -> dict[str, Index]:
    """Each asset's index, with its checks' findings."""
    open_flight = flight_opener(request)
    run = open_flight(flight)
    execute(request, build_definitions(request, open_flight).resolve_job_def(FLIGHT_JOB), {}, verbose, flight)
    if run.flight.examples and run.settings.ranking.method != "learned":
        logger.warning(f"{flight}: its examples are not used, since ranking.method is {run.settings.ranking.method}.")
    return {name: run.indexes[name] for name in STEPS}


def materialize_study(request: Request, job_name: str, config: dict[str, Any], verbose: bool = False) -> dict[str, Any]:
    """The study's result, with the `folder` of its files."""
    job = build_definitions(request).resolve_job_def(job_name)
    [op] = job.nodes
    [made] = execute(request, job, {op.name: {"config": config}}, verbose).asset_materializations_for_node(op.name)
    values: dict[str, Any] = {key: entry.value for key, entry in made.metadata.items()}
    return values["result"] | {"folder": values["folder"]}


def execute(
    request: Request, job: dg.JobDefinition, ops: dict[str, Any], verbose: bool, flight: str | None = None
) -> dg.ExecuteInProcessResult:
    config = {"ops": ops, "loggers": {"console": {"config": {"log_level": "DEBUG" if verbose else "CRITICAL"}}}}
    with naming_a_full_disk(request.data.root), open_instance(request.data) as instance:
        if flight:
            instance.add_dynamic_partitions(PARTITIONS, [flight])
        try:
            return job.execute_in_process(config, instance, partition_key=flight)
        except dg.DagsterExecutionInterruptedError as interruption:
            raise KeyboardInterrupt from interruption
