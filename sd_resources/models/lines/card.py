"""What a model's file says of itself, in its safetensors header. Reading it imports no torch."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, PositiveInt
from safetensors import safe_open

from sd_resources.errors import ModelError
from sd_resources.models.checkpoints import reading
from sd_resources.settings.lines import DatasetSettings, Scale, TrainingSettings
from sd_resources.structures import Size

HEADER_KEY = "towerseg"
TOWER = "tower"


class Scaling(BaseModel):
    """A photo is shrunk until its longer side is `side`, but to no less than `scale`, so that wires survive."""

    side: PositiveInt
    scale: Scale

    def working_size(self, size_wh: Size) -> Size:
        factor = min(max(self.scale, self.side / max(size_wh)), 1)
        return max(round(size_wh[0] * factor), 1), max(round(size_wh[1] * factor), 1)


class Round(BaseModel):
    """The training between two validations. `iou` is the validation photos' mean over the classes."""

    steps: int
    seconds: float
    loss: float
    validation_loss: float
    iou: float


class Card(BaseModel):
    """`run` hashes all that the training was given. `seen` are short digests of the photos that it used."""

    network: str
    classes: Annotated[tuple[str, ...], Field(min_length=1)]
    scaling: Scaling
    pretrained: bool = False
    dataset: DatasetSettings = DatasetSettings()
    training: TrainingSettings = TrainingSettings()
    run: str = ""
    seen: list[str] = []
    history: list[Round] = []

    def header(self) -> dict[str, Any]:
        return {HEADER_KEY: self.model_dump_json()}


def best_round(history: list[Round]) -> Round:
    """Of equals, the latest."""
    return max(reversed(history), key=lambda each: each.iou)


def read_card(path: Path, as_saliency: bool = False) -> Card:
    with reading(path):
        header = safe_open(path, "numpy").metadata() or {}
        if HEADER_KEY not in header:
            raise ModelError(f"{path} is not a model that `towerseg lines train` wrote")
        card = Card.model_validate_json(header[HEADER_KEY])
    if as_saliency and TOWER not in card.classes:
        raise ModelError(f"{path} knows only {', '.join(card.classes)}; saliency needs a model with the class {TOWER}")
    return card
