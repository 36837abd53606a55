"""What Dagster loads."""

import logging
from collections.abc import Callable, Iterator
from functools import cache

import dagster as dg
from upath import UPath

from sd_assets.checks import CHECKS
from sd_assets.evaluation.checks import refuse_wrong_settings
from sd_assets.graph.dagster_assets import as_asset
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.instance import staying_alive
from sd_assets.pipeline import STEPS, Request
from sd_assets.sensors import build_sensors
from sd_assets.studies.assets import build_studies
from sd_assets.summary import build_summary
from sd_assets.versions import code_version
from sd_resources.data_folder import DataFolder
from sd_resources.store.io_manager import IndexIOManager

FLIGHT_JOB = "segment_flight"
OpenFlight = Callable[[str], FlightRun]


def flight_opener(request: Request) -> OpenFlight:
    """Gives the same `FlightRun` each time that it is asked for a flight."""

    @cache
    def open_flight(flight: str) -> FlightRun:
        run = request.open(flight)
        refuse_wrong_settings(run)
        return run

    return open_flight


def build_definitions(request: Request, open_flight: OpenFlight | None = None) -> dg.Definitions:
    """A caller that passes `open_flight` can read the results from it afterwards."""

    @dg.resource(description="Each flight's settings, store and results so far.")
    def flight_runs(context: dg.InitResourceContext) -> Iterator[OpenFlight]:
        with staying_alive(request.data, context.instance, context.run):
            yield open_flight or flight_opener(request)

    @dg.io_manager(required_resource_keys={"flight_runs"}, description="Indexes of Zarr entries, in the store.")
    def indexes(context: dg.InitResourceContext) -> IndexIOManager:
        def locate(flight: str, asset: str) -> UPath:
            return context.resources.flight_runs(flight).index_path(STEPS[asset])

        return IndexIOManager(locate)

    settings = request.settings_for("")
    assets = [
        as_asset(step, code_version(request, step), [check for check in CHECKS if check.step is step], settings)
        for step in STEPS.values()
    ]
    job = dg.define_asset_job(FLIGHT_JOB, list(STEPS), description="One flight, from its photos to its exports.")
    flights = dg.Definitions(
        assets=[*assets, build_summary(request)],
        jobs=[job],
        sensors=build_sensors(request.data.root, FLIGHT_JOB),
        resources={"flight_runs": flight_runs, "io_manager": indexes},
        executor=dg.in_process_executor,
    )
    return dg.Definitions.merge(flights, build_studies(request))


@dg.definitions
def defs() -> dg.Definitions:
    # Imported here, so that `towerseg run` does without it.
    from sd_assets.lines.assets import build_lines

    # Notices, such as the size of a download, go into the run's log.
    logging.getLogger("towerseg").setLevel(logging.INFO)
    request = Request(DataFolder())
    return dg.Definitions.merge(build_definitions(request), build_lines(request))
