"""From a path to labelled instances per photo, or to a message that says why not."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.labels.coco import is_coco, read_coco
from sd_resources.flights.labels.files import label_root, label_stamps, locate
from sd_resources.flights.labels.labelme import is_labelme, read_labelme
from sd_resources.flights.labels.matching import ROBOFLOW_NAME, match_sheets
from sd_resources.flights.labels.sheets import Sheet, blaming
from sd_resources.flights.labels.yolo import read_yolo
from sd_resources.structures import Instances, Size


@dataclass(frozen=True)
class Labels:
    """`photos` holds the photos that the labels list, with objects or not; `unmatched`, listed names with no photo."""

    photos: dict[str, Instances]
    unmatched: list[str]


def read_labels(path: UPath, photos: Mapping[str, Size | None], exclude: Sequence[UPath] = ()) -> Labels:
    """`photos` maps every photo of the flight to its upright size, or to None if it is unreadable.

    A label folder's subfolders in `exclude` are not entered.
    """
    sheets = read_sheets(path, exclude)
    with blaming(path):
        matched = match_sheets(sheets, photos)
        if not matched:
            raise ValueError(
                f"no label matches a photo: the labels list names such as {sheets[0].name}, "
                f"but the photos have names such as {next(iter(photos), '(there are none)')}"
            )
    # YOLO states no size, so the labels of an unreadable photo borrow the flight's usual one.
    usual_size = (Counter(filter(None, photos.values())) or Counter([(1000, 1000)])).most_common(1)[0][0]
    instances = {}
    for name, sheet in matched.items():
        with blaming(f"{path}: {name}"):
            size_wh = photos[name] or sheet.size_wh or usual_size
            _check_size(sheet, size_wh)
            instances[name] = sheet.instances(size_wh)
    used = set(matched.values())
    return Labels(instances, [sheet.name for sheet in sheets if sheet not in used])


def read_sheets(path: UPath, exclude: Sequence[UPath]) -> list[Sheet]:
    """Of several formats in one folder, LabelMe comes first, then COCO: the later ones are made from the earlier."""
    root = label_root(path)
    files = {name: locate(root, name) for name in label_stamps(path, exclude)}
    names_yolo = root != path and path.suffix.lower() != ".json"
    documents = {name: _load(file) for name, file in files.items() if file.suffix.lower() == ".json" and not names_yolo}
    labelme: list[Sheet] = []
    coco: list[Sheet] = []
    for name, document in documents.items():
        with blaming(files[name]):
            if is_labelme(document):
                labelme.append(read_labelme(document, name, files[name].path))
            elif is_coco(document):
                coco += read_coco(document, files[name].parent.path)
    if sheets := labelme or coco or read_yolo(files):
        return sheets
    raise InputError(
        f"{path} lists no photos: expected COCO (JSON with images and annotations), "
        "LabelMe (JSON with shapes) or YOLO (a .txt per photo), unzipped"
    )


def _load(file: UPath) -> Any:
    with blaming(file):
        try:
            return json.loads(file.read_bytes())
        except json.JSONDecodeError as error:
            raise ValueError(f"not valid JSON: {error}") from error


def _check_size(sheet: Sheet, size_wh: Size) -> None:
    if sheet.size_wh is None or sheet.size_wh == size_wh:
        return
    if sheet.size_wh == size_wh[::-1]:
        remedy = "the labelling tool seems to have ignored its EXIF rotation, so label it upright"
    elif ROBOFLOW_NAME.fullmatch(sheet.name):
        remedy = "export from Roboflow without its Resize step"
    else:
        remedy = "label the same copy of the photo that the flight holds"
    raise ValueError("the labels' size is {}×{} but the photo's is {}×{}: {}".format(*sheet.size_wh, *size_wh, remedy))
