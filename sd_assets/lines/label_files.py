"""LabelMe, COCO and YOLO outlines, through the readers that flights use."""

import base64
import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from upath import UPath

from sd_assets.intake.label_sets import LabelSet
from sd_resources.files import write_atomically
from sd_resources.flights.labels.matching import match_sheets
from sd_resources.flights.labels.sheets import Sheet, blaming
from sd_resources.flights.photos import digest_of
from sd_resources.structures import Instances, Size


def extract_embedded(sheets: list[Sheet], source: UPath, folder: Path) -> dict[str, str]:
    """Saves the photos that LabelMe files hold in `imageData`. Gives each one's file name by its sheet's name."""
    files = {}
    for sheet in sheets:
        path = source.with_segments(sheet.paths[-1])
        if path.suffix.lower() == ".json":
            with blaming(path):
                content = base64.b64decode(str(json.loads(path.read_bytes()).get("imageData") or ""))
            if content:
                files[sheet.name] = digest_of(content)
                if not (folder / files[sheet.name]).exists():
                    write_atomically(folder / files[sheet.name], content)
    return files


def unmatched_sheets(sheets: list[Sheet], source: UPath, photo_names: list[str]) -> list[Sheet]:
    with blaming(source):
        matched = set(match_sheets(sheets, photo_names).values())
    return [sheet for sheet in sheets if sheet not in matched]


def read_outlines(sheets: list[Sheet], source: UPath, sizes: Mapping[str, Size]) -> LabelSet:
    with blaming(source):
        matched = match_sheets(sheets, sizes)
    photos = {}
    for name, sheet in matched.items():
        with blaming(f"{source}: {sheet.name}"):
            photos[name] = _at_size(sheet, sizes[name])
    used = set(matched.values())
    return LabelSet(photos, [sheet.name for sheet in sheets if sheet not in used])


def _at_size(sheet: Sheet, size_wh: Size) -> Instances:
    """Polygons that were drawn on a resized copy of the photo, as some of TTPLA's were, are stretched over it."""
    if sheet.size_wh in (None, size_wh):
        return sheet.instances(size_wh)
    if sheet.size_wh == size_wh[::-1] or not all(shape.polygons for shape in sheet.shapes):
        sizes = "the labels' size is {}×{} but the photo's is {}×{}".format(*sheet.size_wh or (), *size_wh)
        raise ValueError(f"{sizes}: label this copy of the photo, upright")
    shapes = [
        replace(shape, xyxy=None, polygons=[polygon / sheet.size_wh for polygon in shape.polygons])
        for shape in sheet.shapes
    ]
    return replace(sheet, shapes=shapes, in_fractions=True).instances(size_wh)
