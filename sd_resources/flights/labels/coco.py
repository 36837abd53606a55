"""COCO data sets, with the habits of CVAT and Roboflow."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, NonNegativeInt

from sd_resources.flights.labels.sheets import Shape, Sheet
from sd_resources.structures import DEFAULT_CLASS

Id = Annotated[str, BeforeValidator(lambda value: str(value).removesuffix(".0"))]


class Picture(BaseModel):
    id: Id
    file_name: str
    width: NonNegativeInt | None = None
    height: NonNegativeInt | None = None
    extra: dict[str, Any] | None = None


class Category(BaseModel):
    id: Id
    name: str


class Rle(BaseModel):
    size: tuple[int, int] | None = None
    counts: str | list[int]


class Annotation(BaseModel):
    image_id: Id
    category_id: Id | None = None
    bbox: Annotated[list[FiniteFloat], Field(max_length=4)] | None = None
    segmentation: list[list[FiniteFloat]] | list[FiniteFloat] | Rle | None = None
    iscrowd: bool | None = None
    attributes: Any = None


class DataSet(BaseModel):
    images: list[Picture]
    annotations: list[Annotation]
    categories: list[Category] | None = None


def is_coco(document: Any) -> bool:
    return isinstance(document, dict) and "images" in document


def read_coco(document: Any, folder: str) -> list[Sheet]:
    """`folder` is where the file lies."""
    data_set = DataSet.model_validate(document)
    classes = {category.id: category.name for category in data_set.categories or []}
    sheets = {picture.id: _sheet(picture, folder) for picture in data_set.images}
    if len(sheets) < len(data_set.images):
        raise ValueError("two entries of images have the same id")
    for row, annotation in enumerate(data_set.annotations):
        try:
            if annotation.image_id not in sheets:
                raise ValueError(f"image_id {annotation.image_id} is not among the images")
            if classes and annotation.category_id not in classes:
                raise ValueError(f"category_id {annotation.category_id} is not among the categories")
            sheet = sheets[annotation.image_id]
            sheet.shapes.append(_shape(annotation, classes.get(annotation.category_id or "", DEFAULT_CLASS), sheet))
        except ValueError as error:
            raise ValueError(f"annotations.{row}: {error}") from error
    return list(sheets.values())


def _sheet(picture: Picture, folder: str) -> Sheet:
    name_before_roboflow = (picture.extra or {}).get("name")
    paths = [f"{folder}/{name}" for name in (picture.file_name, name_before_roboflow) if name]
    size_wh = (picture.width, picture.height) if picture.width and picture.height else None
    return Sheet(picture.file_name, paths, size_wh, [])


def _shape(annotation: Annotation, label: str, sheet: Sheet) -> Shape:
    attributes = annotation.attributes if isinstance(annotation.attributes, dict) else {}
    outline = annotation.segmentation
    if not (outline or annotation.bbox):
        raise ValueError("it has neither a bbox nor a segmentation")
    rotation = attributes.get("rotation")
    xyxy = _box(annotation.bbox, rotation if isinstance(rotation, int | float) else 0) if annotation.bbox else None
    if not isinstance(outline, Rle):
        return Shape(label, xyxy, _polygons(outline or []), crowd=bool(annotation.iscrowd))
    if outline.size and sheet.size_wh and outline.size[::-1] != sheet.size_wh:
        raise ValueError(f"the RLE's size {list(outline.size)} is not the height and width of {sheet.name}")
    # CVAT, known by its "occluded", sets iscrowd on every brushed mask only to say that it is an RLE.
    return Shape(label, xyxy, counts=outline.counts, crowd=bool(annotation.iscrowd) and "occluded" not in attributes)


def _box(xywh: list[float], degrees: float) -> np.ndarray | None:
    """The upright box around a box that CVAT may have turned about its centre."""
    if len(xywh) != 4:
        raise ValueError("bbox is not [x, y, width, height]")
    x, y, width, height = xywh
    cos, sin = abs(math.cos(math.radians(degrees))), abs(math.sin(math.radians(degrees)))
    reach_x, reach_y = (abs(width) * cos + abs(height) * sin) / 2, (abs(width) * sin + abs(height) * cos) / 2
    x, y = x + width / 2, y + height / 2
    return np.array([x - reach_x, y - reach_y, x + reach_x, y + reach_y]) if width and height else None


def _polygons(outline: list[Any]) -> list[np.ndarray]:
    parts = outline if outline and isinstance(outline[0], list) else [outline]
    if any(len(part) % 2 for part in parts):
        raise ValueError("a polygon has an odd number of coordinates")
    return [np.reshape(part, (-1, 2)) for part in parts if len(part) >= 6]
