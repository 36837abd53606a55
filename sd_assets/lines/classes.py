"""From the names in labels to the classes of a model, and from instances to a map of pixels."""

import re
from collections.abc import Collection, Sequence

import cv2
import numpy as np

from sd_resources.errors import InputError
from sd_resources.models.lines.card import TOWER
from sd_resources.models.lines.scores import VOID
from sd_resources.structures import Instances

USUAL_CLASSES = ("cable", TOWER)
VOID_CLASS = "void"


def class_of(label: str, classes: Sequence[str]) -> str | None:
    """`Cable` is a cable, and `tower_wooden` a tower unless it is a class itself. Any other label is background."""
    fitting = [name for name in classes if re.match(rf"{re.escape(name)}($|[_ -])", label, re.IGNORECASE)]
    return max(fitting, key=len, default=None)


def choose_classes(wanted: Sequence[str], labels: Collection[str]) -> tuple[str, ...]:
    """`labels` are the names that have outlines."""
    classes = tuple(dict.fromkeys(name.strip().lower() for name in wanted)) or USUAL_CLASSES
    present = {class_of(label, classes) for label in labels}
    lacking = [name for name in classes if name not in present]
    if len(lacking) == len(classes) or (wanted and lacking):
        have = f"They have {', '.join(sorted(labels))}: choose with --classes." if labels else "Boxes will not do."
        raise InputError(f"The labels have no outline or mask of the class {' or '.join(lacking)}. {have}")
    return tuple(name for name in classes if name in present)


def label_map(instances: Instances, classes: Sequence[str]) -> np.ndarray:
    """(H, W) uint8: 0, a class's place from 1, or `VOID`. An earlier class lies on top, as a wire crosses a tower."""
    values = {VOID_CLASS: VOID} | {name: place for place, name in enumerate(classes, 1)}
    painted = [values.get(class_of(label, list(values)) or "", 0) for label in instances.classes]
    columns = np.zeros(instances.size_wh, np.uint8)  # Masks run down the columns.
    for value, mask in sorted(zip(painted, instances.masks, strict=True), key=lambda pair: -pair[0]):
        if value and mask:
            columns[mask.box.slices[::-1]][mask.crop().T] = value
    return cv2.transpose(columns)
