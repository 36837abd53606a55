"""COCO data sets, in upright pixel coordinates."""

import json
from collections import defaultdict
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from posixpath import splitext
from typing import Any

import numpy as np

from sd_assets.delivery.formats.files import save
from sd_assets.delivery.formats.polygons import part_polygons
from sd_assets.delivery.formats.results import LazyResults, Results, class_names, distinct_classes, each_instance
from sd_resources.structures import Mask, Size


def coco_dataset(
    results: Results, info: dict[str, Any], encode: Callable[[Mask, Size], Any] = Mask.to_coco
) -> dict[str, Any]:
    """Every photo, with or without instances, ready for JSON. Masks are compressed RLE unless `encode` differs."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for image_id, (photo, instances) in enumerate(results, 1):
        width, height = photo.size_wh
        images.append({"id": image_id, "file_name": photo.name, "width": int(width), "height": int(height)})
        for _, mask, name, score in each_instance(instances):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": name,
                    "segmentation": encode(mask, photo.size_wh),
                    "area": mask.area,
                    "bbox": [int(value) for value in (*mask.box[:2], *mask.box.size_wh)],
                    "iscrowd": 0,
                    "score": score,
                }
            )
    # Classes are numbered last, so that the results are read only once.
    names = distinct_classes(annotation["category_id"] for annotation in annotations)
    category_ids = {name: number for number, name in enumerate(names, 1)}
    for annotation in annotations:
        annotation["category_id"] = category_ids[annotation["category_id"]]
    categories = [{"id": number, "name": name, "supercategory": ""} for name, number in category_ids.items()]
    return {"info": info, "licenses": [], "categories": categories, "images": images, "annotations": annotations}


def write_coco_polygons(results: Results, folder: Path) -> None:
    dataset = coco_dataset(results, {}, lambda mask, _: [part.ravel().astype(np.int32) for part in part_polygons(mask)])
    _write_json(folder / "instances.json", dataset)


def write_cvat(results: Results, folder: Path) -> None:
    """A file to upload as "COCO 1.0", and the labels that the task must have first.

    CVAT knows a photo by its path without the extension, so a.png beside a.jpg goes into a file for a second task.
    """
    rows = {photo: row for row, (photo, _) in enumerate(results)}
    namesakes = defaultdict(list)
    for photo in rows:
        namesakes[splitext(photo.name)[0]].append(photo)
    for number, task in enumerate(list(zip_longest(*namesakes.values())) or [()], 1):
        dataset = coco_dataset(LazyResults(list(filter(None, task)), lambda photo: results[rows[photo]][1]), {})
        _write_json(folder / "annotations" / f"instances_{'default' if number == 1 else number}.json", dataset)
    labels = [{"name": name, "type": "any", "attributes": []} for name in class_names(results)]
    _write_json(folder / "task_labels.txt", labels)
    (folder / "images").mkdir()  # Datumaro refuses a data set without this folder, though it may be empty.


def _write_json(path: Path, value: Any) -> None:
    save(path, json.dumps(value, separators=(",", ":"), default=np.ndarray.tolist).encode())
