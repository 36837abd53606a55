"""The settings under [lines]: the model of power lines and pylons, its data and its training."""

import re
from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, field_validator

from sd_resources.settings.section import Section

STRIDE = 32
"""Every network takes pictures whose sides are multiples of this."""

Side = Annotated[int, Field(ge=2 * STRIDE, le=2048, multiple_of=STRIDE)]
Scale = Annotated[float, Field(ge=0, le=1)]

PAPER_TRAINING = {
    "minutes": 0,
    "epochs": 200,
    "side": 512,
    "scale": 0,
    "crop": 512,
    "batch": 4,
    "learning_rate": 1e-4,
    "final_learning_rate": 1e-6,
    "warmup": 0,
    "weight_decay": 0,
    "augment": False,
}


class DatasetSettings(Section):
    """No `classes` means whichever of cable and tower are labelled. `split` is groups, photos or a folder of lists."""

    source: str = ""
    classes: Annotated[tuple[str, ...], Field(max_length=32)] = ()
    split: str = "groups"
    seed: NonNegativeInt = 0

    @field_validator("classes", mode="before")
    @classmethod
    def _from_command_line(cls, value: object) -> object:
        return re.findall(r"[^,\s][^,]*", value) if isinstance(value, str) else value


class TrainingSettings(Section):
    """Training ends with the first of `minutes` and `epochs`; 0 is no limit. An epoch is one crop of each photo."""

    minutes: NonNegativeFloat = 20
    epochs: NonNegativeInt = 0
    side: Annotated[int, Field(ge=STRIDE)] = 256
    scale: Scale | Literal["auto"] = "auto"
    crop: Side = 96
    batch: Annotated[int, Field(ge=2)] = 6
    learning_rate: Annotated[float, Field(gt=0)] = 3e-3
    final_learning_rate: NonNegativeFloat = 1e-5
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0.05
    weight_decay: NonNegativeFloat = 0.05
    augment: bool = True
    seed: NonNegativeInt = 0


class LineSettings(Section):
    """`model` is a name in the data folder's models/, or a .safetensors file. A `scale` of 0 is the model's own."""

    model: str = "default"
    network: str = "tlsunet"
    pretrained: bool = False
    precision: Literal["auto", "fp32", "reduced"] = "auto"
    tile: Annotated[Side, Field(ge=8 * STRIDE)] = 512
    scale: Scale = 0
    dataset: DatasetSettings = DatasetSettings()
    training: TrainingSettings = TrainingSettings()
