"""COCO data sets, in upright pixel coordinates."""

from collections.abc import Callable
from typing import Any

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
