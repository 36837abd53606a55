"""Every setting, with its type, its range and the value that the `open` preset gives it."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from sd_resources.settings.lines import LineSettings
from sd_resources.settings.section import Section

SAM_PROPOSALS = "sam-proposals"

Share = Annotated[float, Field(ge=0, le=1)]
Depth = Annotated[float, Field(ge=0, le=255)]
Precision = Literal["auto", "fp32", "reduced"]
Conditioning = Literal["none", "saliency", "saliency+depth"]
ExportFormat = Literal["cvat", "coco-polygons", "yolo", "png", "crops", "csv", "overlays"]


class ModelChoice(Section):
    """`weights` is a hub name or a local path; empty means the kind's usual weights."""

    kind: str
    weights: str = ""
    precision: Precision = "auto"


class DetectorChoice(ModelChoice):
    prompt: str = "small bright rectangles attached to tower"
    points: Annotated[int, Field(ge=1, le=1024)] = 128


class PriorSettings(Section):
    method: Literal["open", "paper"] = "open"
    conditioning: Conditioning = "saliency+depth"
    saliency_threshold: Share = 0.5
    depth_threshold: Depth = 140


class ViewSettings(Section):
    method: Literal["tower", "whole"] = "tower"
    max_views: Annotated[int, Field(ge=1, le=64)] = 4


class RankingSettings(Section):
    method: Literal["learned", "detector"] = "learned"


class RefineSettings(Section):
    enabled: bool = True
    method: Literal["open", "paper"] = "open"
    min_score: Share = 0.33
    max_size: Share = 0.7
    max_containment: Share = 0.6
    min_depth: Depth = 0


class ExportSettings(Section):
    formats: tuple[ExportFormat, ...] = ()

    @field_validator("formats", mode="before")
    @classmethod
    def _from_command_line(cls, value: object) -> object:
        return re.findall(r"[\w-]+", value) if isinstance(value, str) else value


class CheckSettings(Section):
    floors: dict[str, Share] = Field(default_factory=dict)
    baseline: str = ""
    tolerance: Share = 0.02


class Settings(Section):
    """What one flight is processed with."""

    preset: str = "open"
    saliency: ModelChoice = ModelChoice(kind="dinov2")
    depth: ModelChoice = ModelChoice(kind="dpt")
    detector: DetectorChoice = DetectorChoice(kind=SAM_PROPOSALS)
    segmenter: ModelChoice = ModelChoice(kind="sam")
    describer: ModelChoice = ModelChoice(kind="dinov2")
    prior: PriorSettings = PriorSettings()
    views: ViewSettings = ViewSettings()
    ranking: RankingSettings = RankingSettings()
    refine: RefineSettings = RefineSettings()
    exports: ExportSettings = ExportSettings()
    checks: CheckSettings = CheckSettings()
    lines: LineSettings = LineSettings()


class Deployment(Section):
    """Where things live and run. None of it changes a result."""

    flights: str = ""
    store: str = ""
    scheduler: str = ""
