"""Running the flight job in this process."""

import dagster as dg

from sd_assets.definitions import FLIGHT_JOB, build_definitions, flight_opener
from sd_assets.graph.dagster_assets import PARTITIONS
from sd_assets.graph.instance import open_instance
from sd_assets.pipeline import STEPS, Request
from sd_resources.store.indexes import Index


def materialize(request: Request, flight: str, verbose: bool = False) -> dict[str, Index]:
    """Each asset's index, with its checks' findings. Dagster records the run, so the UI shows it too."""
    open_flight = flight_opener(request)
    run = open_flight(flight)
    job = build_definitions(request, open_flight).resolve_job_def(FLIGHT_JOB)
    logging = {"loggers": {"console": {"config": {"log_level": "DEBUG" if verbose else "CRITICAL"}}}}
    with open_instance(request.data) as instance:
        instance.add_dynamic_partitions(PARTITIONS, [flight])
        try:
            job.execute_in_process(logging, instance, partition_key=flight)
        except dg.DagsterExecutionInterruptedError as interruption:
            raise KeyboardInterrupt from interruption
    return {name: run.indexes[name] for name in STEPS}
