"""The line assets and their jobs."""

import base64
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import dagster as dg

from sd_assets.graph.dagster_assets import FLIGHTS
from sd_assets.graph.instance import MODEL_POOL
from sd_assets.graph.metadata import step_metadata
from sd_assets.graph.steps import Step
from sd_assets.lines.steps import GROUP, line_exports, line_masks, line_report
from sd_assets.lines.tables import cost_table, score_table
from sd_assets.lines.training import training_settings
from sd_assets.lines.workshop import Workshop
from sd_assets.pipeline import Request
from sd_assets.studies.tables import as_markdown
from sd_resources.digests import digest_of

FLIGHT_STEPS = (line_masks, line_exports, line_report)
TRAIN_JOB, EVALUATE_JOB, PREDICT_JOB = "train_lines", "evaluate_lines", "segment_lines"


class EvaluationConfig(dg.Config):
    part: Literal["test", "validation", "train", "all"] = "test"


def build_lines(request: Request) -> dg.Definitions:
    """An asset that lacks its data set or its model is shown but has no function, so "Materialize all" skips it."""
    shop = Workshop(request)
    settings = shop.settings
    training = _training_assets(shop)
    can_train = bool(settings.dataset.source)
    has_model = can_train or shop.shelf.path_of(settings.model).is_file()
    jobs = [
        (TRAIN_JOB, can_train, training[:2], "A line model from the data set that towerseg.toml names."),
        (EVALUATE_JOB, has_model, training[2:], "The line model's scores and costs."),
        (
            PREDICT_JOB,
            has_model,
            [_flight_asset(shop, step) for step in FLIGHT_STEPS],
            "One flight's wires and towers.",
        ),
    ]
    return dg.Definitions(
        assets=[each if ready else each.get_asset_spec() for _, ready, assets, _ in jobs for each in assets],
        jobs=[dg.define_asset_job(name, assets, description=about) for name, ready, assets, about in jobs if ready],
    )


def _asset(version_of: Any, kinds: set[str], **options: Any) -> Callable[..., dg.AssetsDefinition]:
    # The resource shows that the run's process lives, without which its place in the pool would be given away.
    shared: dict[str, Any] = {"group_name": GROUP, "pool": MODEL_POOL, "required_resource_keys": {"flight_runs"}}
    return dg.asset(code_version=digest_of(version_of)[:16], kinds=kinds, **shared, **options)


def _training_assets(shop: Workshop) -> list[dg.AssetsDefinition]:
    settings = shop.settings

    @_asset(settings.dataset, {"python", "zarr"})
    def line_dataset() -> dg.MaterializeResult:
        """One entry: the labelled photos under lines.dataset.source, split into training, validation and test."""
        dataset = shop.dataset(settings.dataset)
        return _result(dataset.index.notes, dataset.digest, **dataset.index.notes["photos"])

    @_asset([settings.dataset, settings.model, training_settings(settings)], {"pytorch"}, deps=[line_dataset])
    def line_model() -> dg.MaterializeResult:
        """One safetensors file: the weights that validated best, with their classes and settings."""
        result = shop.train()
        curves = base64.b64encode(Path(result["curves"]).read_bytes()).decode()
        return _result(result, result["run"], curves=dg.MetadataValue.md(f"![Curves](data:image/png;base64,{curves})"))

    @_asset(settings, {"pytorch"}, deps=[line_model])
    def line_evaluation(config: EvaluationConfig) -> dg.MaterializeResult:
        """One row per class with its scores on the test photos, and the model's size and latency."""
        result = shop.evaluate(config.part)
        tables = {"scores": score_table([result]), "costs": cost_table([result])}
        shown = {name: dg.MetadataValue.md(as_markdown(table)) for name, table in tables.items()}
        return _result(result, digest_of(result["classes"]), **shown, **result["mean"] or {})

    return [line_dataset, line_model, line_evaluation]


def _flight_asset(shop: Workshop, step: Step) -> dg.AssetsDefinition:
    request = shop.request
    versions = [step.version(request.settings_for(flight)) for flight in ("", *request.data.settings_file.flights)]
    deps = [*(dep.name for dep in step.deps), *(["line_model"] if step is line_masks else [])]
    kinds = {"pytorch" if step is line_masks else "python", "zarr"}

    @_asset(
        sorted(set(versions)), kinds, name=step.name, description=step.description, deps=deps, partitions_def=FLIGHTS
    )
    def asset(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        run = shop.make(context.partition_key, step)
        index = run.index(step)
        result = index.counts | index.notes | {"failures": run.failures(step)}
        return _result(result, index.data_version, **step_metadata(run, step))

    return asset


def _result(result: dict[str, Any], version: str, /, **shown: Any) -> dg.MaterializeResult:
    numbers = {name: value for name, value in result.items() if isinstance(value, int | float)}
    metadata = numbers | shown | {"result": dg.MetadataValue.json(result)}
    return dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(version))
