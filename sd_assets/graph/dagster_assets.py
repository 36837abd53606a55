"""A step as a Dagster asset, partitioned by flight."""

import warnings

import dagster as dg

from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import Step
from sd_resources.store.indexes import Index

# Dagster's version is pinned, so its notes on young features are no news to our users.
warnings.filterwarnings("ignore", category=dg.BetaWarning)
warnings.filterwarnings("ignore", category=dg.PreviewWarning)

FLIGHTS = dg.DynamicPartitionsDefinition(name="flights")


def as_asset(step: Step, code_version: str) -> dg.AssetsDefinition:
    """The resource `flight_runs` gives the one `FlightRun` that all steps of a Dagster run share."""

    @dg.asset(
        name=step.name,
        description=step.description,
        group_name=step.group,
        ins={dep.name: dg.AssetIn() for dep in step.deps},
        partitions_def=FLIGHTS,
        code_version=code_version,
        required_resource_keys={"flight_runs"},
        # A wrong label file should stop the run before the models start.
        op_tags={"dagster/priority": str(int(step.group == "intake"))},
    )
    def asset(context: dg.AssetExecutionContext, **upstream: Index) -> dg.Output[Index]:
        run: FlightRun = context.resources.flight_runs(context.partition_key)
        run.indexes = upstream | run.indexes
        index = run.make(step)
        return dg.Output(index, data_version=dg.DataVersion(index.data_version), metadata=index.counts)

    return asset
