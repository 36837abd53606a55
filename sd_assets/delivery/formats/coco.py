"""COCO data sets, in upright pixel coordinates."""

import json
from collections import defaultdict
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from posixpath import splitext
from typing import Any

from sd_assets.delivery.formats.files import save
from sd_assets.delivery.formats.polygons import part_polygons
from sd_assets.delivery.formats.results import Results, class_names, each_instance
from sd_resources.structures import Mask, Size


def coco_dataset(
    results: Results, info: dict[str, Any], encode: Callable[[Mask, Size], Any] = Mask.to_coco
) -> dict[str, Any]:
    """Every photo, with or without instances, ready for JSON. Masks are compressed RLE unless `encode` differs."""
    category_ids = {name: number for number, name in enumerate(class_names(results), 1)}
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
                    "category_id": category_ids[name],
                    "segmentation": encode(mask, photo.size_wh),
                    "area": mask.area,
                    "bbox": [int(value) for value in (*mask.box[:2], *mask.box.size_wh)],
                    "iscrowd": 0,
                    "score": score,
                }
            )
    categories = [{"id": number, "name": name, "supercategory": ""} for name, number in category_ids.items()]
    return {"info": info, "licenses": [], "categories": categories, "images": images, "annotations": annotations}


def write_coco_polygons(results: Results, folder: Path) -> None:
    dataset = coco_dataset(results, {}, lambda mask, _: [part.ravel().tolist() for part in part_polygons(mask)])
    _write_json(folder / "instances.json", dataset)


def write_cvat(results: Results, folder: Path) -> None:
    """A file to upload as "COCO 1.0", and the labels that the task must have first.

    CVAT knows a photo by its path without the extension, so a.png beside a.jpg goes into a file for a second task.
    """
    namesakes = defaultdict(list)
    for photo, instances in results:
        namesakes[splitext(photo.name)[0]].append((photo, instances))
    for number, task in enumerate(zip_longest(*namesakes.values()), 1):
        dataset = coco_dataset([result for result in task if result], {})
        _write_json(folder / "annotations" / f"instances_{'default' if number == 1 else number}.json", dataset)
    labels = [{"name": name, "type": "any", "attributes": []} for name in class_names(results)]
    _write_json(folder / "task_labels.txt", labels)
    (folder / "images").mkdir()  # Datumaro refuses a data set without this folder, though it may be empty.


def _write_json(path: Path, value: Any) -> None:
    save(path, json.dumps(value, separators=(",", ":")).encode())
