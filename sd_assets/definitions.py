"""What Dagster loads."""

from collections.abc import Callable
from functools import cache

import dagster as dg
from upath import UPath

from sd_assets.graph.dagster_assets import as_asset
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import Step
from sd_assets.pipeline import STEPS, Request
from sd_resources.data_folder import DataFolder
from sd_resources.digests import digest_of
from sd_resources.store.io_manager import IndexIOManager

FLIGHT_JOB = "segment_flight"


def code_version(request: Request, step: Step) -> str:
    """Dagster has one version per asset, so it covers the settings of every flight that has some of its own."""
    common = step.version(request.settings_for(""), request.sample)
    own = {
        name: step.version(request.settings_for(name), request.sample) for name in request.data.settings_file.flights
    }
    return digest_of(common, {name: version for name, version in own.items() if version != common})[:16]


def build_definitions(request: Request) -> dg.Definitions:
    @dg.resource(description="Each flight's settings, store and results so far.")
    def flight_runs() -> Callable[[str], FlightRun]:
        return cache(request.open)

    @dg.io_manager(required_resource_keys={"flight_runs"}, description="Indexes of Zarr entries, in the store.")
    def indexes(context: dg.InitResourceContext) -> IndexIOManager:
        def locate(flight: str, asset: str) -> UPath:
            return context.resources.flight_runs(flight).index_path(STEPS[asset])

        return IndexIOManager(locate)

    return dg.Definitions(
        assets=[as_asset(step, code_version(request, step)) for step in STEPS.values()],
        jobs=[dg.define_asset_job(FLIGHT_JOB, list(STEPS), description="One flight, from its photos to its exports.")],
        resources={"flight_runs": flight_runs, "io_manager": indexes},
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(Request(DataFolder()))
