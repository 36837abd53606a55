"""An orbit of rendered photos, saved as a labelled flight."""

import json
from pathlib import Path
from typing import Any

import cv2

from sd_resources.flights.sample.camera import Shot
from sd_resources.flights.sample.render import render_photo
from sd_resources.structures import Size

CATEGORY_IDS = {"panel": 1, "radio": 2, "dish": 3}
JPEG_QUALITY = 92


def write_flight(
    folder: Path, count: int = 6, size_wh: Size = (1600, 1200), seed: int = 0, shot: Shot = "head"
) -> None:
    """Writes photo_001.jpg and onwards, evenly spaced around one tower, and their masks as a COCO labels.json."""
    folder.mkdir(parents=True, exist_ok=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number in range(1, count + 1):
        name, photo = f"photo_{number:03}.jpg", render_photo(seed, size_wh, shot, 360 * (number - 1) / count)
        bgr = cv2.cvtColor(photo.rgb, cv2.COLOR_RGB2BGR)
        (folder / name).write_bytes(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1])
        images.append({"id": number, "file_name": name, "width": size_wh[0], "height": size_wh[1]})
        for mask, class_name in zip(photo.instances.masks, photo.instances.classes, strict=True):
            assert mask is not None
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": CATEGORY_IDS[class_name],
                    "bbox": [mask.box.x0, mask.box.y0, *mask.box.size_wh],
                    "area": mask.area,
                    "iscrowd": 0,
                    "segmentation": mask.to_coco(size_wh),
                }
            )
    categories = [{"id": number, "name": name} for name, number in CATEGORY_IDS.items()]
    labels = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "labels.json").write_text(json.dumps(labels), encoding="utf-8")
