"""The studies span flights and may take hours. So each is an asset that only its own job materializes."""

import base64
import json
from pathlib import Path
from typing import Any

import dagster as dg
from pydantic import Field

from sd_assets.graph.instance import MODEL_POOL
from sd_assets.pipeline import Request
from sd_assets.studies import tables
from sd_assets.studies.ablation import ablate
from sd_assets.studies.plot import plot_effects
from sd_assets.studies.search import MAX_RECOVERY_VALUES
from sd_assets.studies.tuning import tune
from sd_assets.studies.variants import GROUP
from sd_resources.files import write_atomically

# No flight's name holds a plus sign.
FOLDER = "+studies"


class StudyConfig(dg.Config):
    flights: list[str] = Field(default=[], description="Known flights. Empty means all that have labels.")


class AblationConfig(StudyConfig):
    presets: list[str] = Field(default=[], description="Empty means the preset that towerseg.toml gives each flight.")
    preset_settings: list[str] = Field(default=[], description="Such as paper-sam3:detector.weights=/models/sam3.")


class TuningConfig(StudyConfig):
    preset: str = Field(default="", description="Empty means the one in towerseg.toml.")
    validation: list[str] = Field(default=[], description="The flights that choose. Empty means the first third.")
    depth_values: int = Field(
        default=MAX_RECOVERY_VALUES,
        ge=1,
        le=MAX_RECOVERY_VALUES,
        description="How many depth-recovery values to try. Each reruns the detector.",
    )


def build_studies(request: Request) -> dg.Definitions:
    """An asset with no function of its own is left out of "Materialize all"."""
    folder = request.data.exports / FOLDER
    # The resource shows that the run's process lives, without which its place in the pool would be given away.
    options: dict[str, Any] = {"out": dg.Out(dg.Nothing), "pool": MODEL_POOL, "required_resource_keys": {"flight_runs"}}

    @dg.op(**options)
    def ablation(context: dg.OpExecutionContext, config: AblationConfig) -> None:
        """One row per flight, preset, conditioning and refinement, with every score."""
        import pandas as pd

        result = ablate(request, config.flights, config.presets, config.preset_settings)
        write_atomically(folder / "ablation.csv", pd.DataFrame(result["rows"]).to_csv(index=False).encode("utf-8-sig"))
        _publish(context, folder / "ablation.json", result, table=tables.as_markdown(tables.ablation_table(result)))

    @dg.op(**options)
    def tuning(context: dg.OpExecutionContext, config: TuningConfig) -> None:
        """The thresholds with the best F1 on the validation photos, and the test scores before and after."""
        result = tune(request, config.flights, config.preset, config.validation, config.depth_values)
        plot = plot_effects(result)
        write_atomically(folder / "tuning.png", plot)
        _publish(
            context,
            folder / "tuning.json",
            result,
            thresholds=tables.as_markdown(tables.threshold_table(result)),
            scores=tables.as_markdown(tables.before_and_after_table(result)),
            plot=f"![The effect of each threshold](data:image/png;base64,{base64.b64encode(plot).decode()})",
        )

    ops = {"ablate": ablation, "tune": tuning}
    return dg.Definitions(
        assets=[dg.AssetSpec(op.name, group_name=GROUP, description=op.description) for op in ops.values()],
        jobs=[dg.GraphDefinition(job, node_defs=[op]).to_job(description=op.description) for job, op in ops.items()],
    )


def _publish(context: dg.OpExecutionContext, path: Path, result: dict[str, Any], **markdown: str) -> None:
    write_atomically(path, json.dumps(result, indent=1).encode())
    metadata: dict[str, Any] = {
        **{name: dg.MetadataValue.md(text) for name, text in markdown.items()},
        "failed_photos": len(result["failed"]),
        "folder": dg.MetadataValue.path(path.parent),
        "result": dg.MetadataValue.json(result),
    }
    context.log_event(dg.AssetMaterialization(context.op.name, metadata=metadata))
