"""What every format is read into, before it is tied to a photo."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
from pydantic import ValidationError
from yaml import YAMLError

from sd_resources.errors import InputError
from sd_resources.flights.labels.rasterizing import polygon_runs, runs_to_mask, unpack_counts
from sd_resources.structures import DEFAULT_CLASS, Instances, Mask, Size, box_areas


@dataclass(frozen=True, eq=False)
class Shape:
    """One object. `polygons` are (K, 2) arrays; `counts` is COCO's RLE of either kind. With neither, it is a box."""

    label: str
    xyxy: np.ndarray | None = None
    polygons: list[np.ndarray] = field(default_factory=list)
    counts: str | list[int] | None = None
    mask: Mask | None = None
    crowd: bool = False


@dataclass(frozen=True, eq=False)
class Sheet:
    """The labels of one photo. `name` is how they list it; `paths` are the places where they expect it, best first."""

    name: str
    paths: list[str]
    size_wh: Size | None
    shapes: list[Shape]
    in_fractions: bool = False

    def instances(self, size_wh: Size) -> Instances:
        """Cut to the frame. An object with nothing inside it is left out."""
        unit = np.array(size_wh if self.in_fractions else (1, 1))
        masks = tuple(_mask(shape, unit, size_wh) for shape in self.shapes)
        corners = np.reshape([_corners(*pair, unit) for pair in zip(self.shapes, masks, strict=True)], (-1, 2, 2))
        corners = np.sort(corners, axis=1).clip(0, size_wh).astype(np.float32)
        classes = tuple(_class_name(shape.label) for shape in self.shapes)
        crowd = np.array([shape.crowd for shape in self.shapes], bool)
        instances = Instances(size_wh, corners.reshape(-1, 4), np.ones(len(masks), np.float32), classes, masks, crowd)
        return instances[box_areas(instances.xyxy) > 0]


def _class_name(label: str) -> str:
    """Names that look alike are one class."""
    return " ".join(unicodedata.normalize("NFC", label).split()) or DEFAULT_CLASS


def _mask(shape: Shape, unit: np.ndarray, size_wh: Size) -> Mask | None:
    if shape.counts is not None:
        return runs_to_mask(unpack_counts(shape.counts), size_wh)
    if shape.polygons:
        return runs_to_mask(polygon_runs([polygon * unit for polygon in shape.polygons], size_wh), size_wh)
    return shape.mask


def _corners(shape: Shape, mask: Mask | None, unit: np.ndarray) -> np.ndarray:
    if shape.xyxy is not None:
        return shape.xyxy.reshape(2, 2) * unit
    return np.reshape((mask or Mask.empty()).box, (2, 2))


@contextmanager
def blaming(place: object) -> Iterator[None]:
    """Turns what parsers raise into one line that says where the fault is."""
    try:
        yield
    except ValidationError as error:
        fault = max(error.errors(), key=lambda fault: len(fault["loc"]))
        field_path = ".".join(str(step) for step in fault["loc"] if "[" not in str(step))
        raise InputError(f"{place}: {field_path}: {fault['msg']}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{place} is not UTF-8 text: save it as UTF-8") from error
    except (ValueError, OSError, OverflowError, RecursionError, YAMLError) as error:
        raise InputError(f"{place}: {' '.join(str(error).split())}") from error
