"""LabelMe: one JSON file per photo."""

from collections import defaultdict
from posixpath import dirname
from typing import Any

import numpy as np
from pydantic import Base64Bytes, BaseModel, FiniteFloat, NonNegativeInt

from sd_resources.errors import PhotoError
from sd_resources.flights.labels.sheets import Shape, Sheet
from sd_resources.flights.photos import open_image
from sd_resources.structures import Mask, Size

WITHOUT_AREA = {"point", "points", "line", "linestrip"}
POLYGONS = {None, "polygon", "rotation", "oriented_rectangle"}


class Drawing(BaseModel):
    label: str
    points: list[tuple[FiniteFloat, FiniteFloat]]
    shape_type: str | None = None
    group_id: int | str | None = None
    mask: Base64Bytes | None = None


class Page(BaseModel):
    shapes: list[Drawing]
    imagePath: str | None = None
    imageWidth: NonNegativeInt | None = None
    imageHeight: NonNegativeInt | None = None


def is_labelme(document: Any) -> bool:
    return isinstance(document, dict) and "shapes" in document


def read_labelme(document: Any, name: str, path: str) -> Sheet:
    """`name` is the file's path inside the label folder, and `path` its whole path."""
    page = Page.model_validate(document)
    objects = defaultdict(list)
    for row, drawing in enumerate(page.shapes):
        if drawing.shape_type not in WITHOUT_AREA and drawing.points:
            objects[row if drawing.group_id is None else (drawing.label, drawing.group_id)].append(drawing)
    size_wh = (page.imageWidth, page.imageHeight) if page.imageWidth and page.imageHeight else None
    # When a photo and its file were renamed together, only the file's own name is still right.
    paths = [f"{dirname(path)}/{page.imagePath}", path] if page.imagePath else [path]
    return Sheet(name, paths, size_wh, [_shape(parts, size_wh) for parts in objects.values()])


def _shape(parts: list[Drawing], size_wh: Size | None) -> Shape:
    first = parts[0]
    if any(part.shape_type == "mask" for part in parts):
        if len(parts) > 1:
            raise ValueError(f"group {first.group_id} joins a painted mask to other shapes: make it one mask")
        return Shape(first.label, mask=_painted(first, size_wh))
    outlines = [_outline(part) for part in parts]
    points = np.concatenate(outlines)
    is_box = all(part.shape_type == "rectangle" for part in parts)
    polygons = [] if is_box else [outline for outline in outlines if len(outline) >= 3]
    return Shape(first.label, np.concatenate([points.min(axis=0), points.max(axis=0)]), polygons)


def _outline(drawing: Drawing) -> np.ndarray:
    points = np.array(drawing.points)
    if drawing.shape_type == "rectangle":
        (x0, y0), (x1, y1) = points.min(axis=0), points.max(axis=0)
        return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
    if drawing.shape_type == "circle":
        angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
        return points[0] + np.linalg.norm(points[-1] - points[0]) * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    if drawing.shape_type not in POLYGONS:
        raise ValueError(f"the shape type {drawing.shape_type!r} is not read: redraw it as a polygon")
    return points


def _painted(drawing: Drawing, size_wh: Size | None) -> Mask:
    """A PNG whose top left pixel lies at the first point."""
    if size_wh is None:
        raise ValueError("a painted mask needs imageWidth and imageHeight")
    x, y = map(int, drawing.points[0])
    try:
        patch = open_image(drawing.mask or b"")
    except (OSError, SyntaxError, PhotoError) as error:
        raise ValueError(f"the painted mask of {drawing.label!r} is not a readable PNG") from error
    inside = np.asarray(patch.convert("L"))[max(-y, 0) : max(size_wh[1] - y, 0), max(-x, 0) : max(size_wh[0] - x, 0)]
    return Mask.from_crop(inside > 0, (max(x, 0), max(y, 0)))
