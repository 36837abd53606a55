"""Running the flight job in this process."""

from sd_assets.definitions import FLIGHT_JOB, build_definitions
from sd_assets.graph.dagster_assets import FLIGHTS
from sd_assets.graph.instance import open_instance
from sd_assets.pipeline import STEPS, Request
from sd_resources.store.indexes import Index


def materialize(request: Request, flight: str, verbose: bool = False) -> dict[str, Index]:
    """Each asset's index. Dagster records the run, so the UI shows it too."""
    job = build_definitions(request).resolve_job_def(FLIGHT_JOB)
    logging = {"loggers": {"console": {"config": {"log_level": "DEBUG" if verbose else "CRITICAL"}}}}
    with open_instance(request.data) as instance:
        instance.add_dynamic_partitions(str(FLIGHTS.name), [flight])
        result = job.execute_in_process(logging, instance, partition_key=flight)
    return {name: result.asset_value(name) for name in STEPS}
