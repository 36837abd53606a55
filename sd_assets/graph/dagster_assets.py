"""A step as a Dagster asset, partitioned by flight."""

import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import dagster as dg

from sd_assets.graph.checks import Check, note_findings
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.freshness import noting_errors
from sd_assets.graph.instance import MODEL_POOL
from sd_assets.graph.metadata import check_result, step_metadata
from sd_assets.graph.steps import PhotoStep, Step
from sd_resources.settings import Settings
from sd_resources.store.indexes import Index

# Dagster's version is pinned, so its notes on young features are no news to our users.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
warnings.filterwarnings("ignore", category=dg.PreviewWarning)

PARTITIONS = "flights"
FLIGHTS = dg.DynamicPartitionsDefinition(name=PARTITIONS)
SECONDS_BETWEEN_LOGS = 15


def as_asset(step: Step, code_version: str, checks: Sequence[Check], settings: Settings) -> dg.AssetsDefinition:
    """The resource `flight_runs` gives the one `FlightRun` that all steps of a Dagster run share."""
    runs_a_model = isinstance(step, PhotoStep) and any(step(settings).models())

    @dg.asset(
        name=step.name,
        description=step.description,
        group_name=step.group,
        kinds={"pytorch" if runs_a_model else "python", "zarr"},
        ins={dep.name: dg.AssetIn() for dep in step.deps},
        partitions_def=FLIGHTS,
        code_version=code_version,
        required_resource_keys={"flight_runs"},
        # None blocks, for one bad photo would then stop its flight.
        check_specs=[
            dg.AssetCheckSpec(check.name, asset=step.name, description=check.description, partitions_def=FLIGHTS)
            for check in checks
        ],
        # A flight's own settings may give any of these steps a model.
        pool=MODEL_POOL if isinstance(step, PhotoStep) else None,
        # A wrong label file should stop the run before the models start.
        op_tags={"dagster/priority": str(int(step.group == "intake"))},
    )
    def asset(context: dg.AssetExecutionContext, **upstream: Index):  # type: ignore[no-untyped-def]
        run: FlightRun = context.resources.flight_runs(context.partition_key)
        run.indexes = upstream | run.indexes
        with noting_errors(run, step), _logging_progress(run, context):
            index = run.make(step)
            findings = {check.name: check.function(run) for check in checks}
            note_findings(index, findings)
            context.add_asset_metadata(step_metadata(run, step))
        yield dg.Output(index, data_version=dg.DataVersion(index.data_version))
        yield from (check_result(name, finding) for name, finding in findings.items())

    return asset


@contextmanager
def _logging_progress(run: FlightRun, context: dg.AssetExecutionContext) -> Iterator[None]:
    show, last_log = run.progress, time.monotonic()

    def progress(step: str, done: int, total: int) -> None:
        nonlocal last_log
        show(step, done, total)
        if not done or time.monotonic() - last_log > SECONDS_BETWEEN_LOGS:
            context.log.info(f"{step}: {done} of {total} photos")
            last_log = time.monotonic()

    run.progress = progress
    try:
        yield
    finally:
        run.progress = show
