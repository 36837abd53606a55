"""Labels that the small models can find, which real components are not."""

import json

from sd_assets.cli.options import make_request
from sd_assets.cli.running import register
from sd_assets.segmentation.assets import masks


def label_own_masks(data, flight, *assignments):
    """Labels the flight with every other mask that is found in it, and gives the COCO data set."""
    request = make_request(data, None, list(assignments))
    run = request.open(*register(request, [str(flight)]))
    run.make_through(masks)
    coco = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "component"}]}
    for number, photo in enumerate(run.photos(masks)):
        width, height = photo.size_wh
        coco["images"].append({"id": number, "file_name": photo.name, "width": width, "height": height})
        for mask in run.value(masks, photo).masks[::2]:
            shape = {"bbox": [*mask.box[:2], *mask.box.size_wh], "segmentation": mask.to_coco(photo.size_wh)}
            coco["annotations"].append({"id": len(coco["annotations"]), "image_id": number, "category_id": 1, **shape})
    (flight / "labels.json").write_text(json.dumps(coco))
    return coco


def searched_and_evaluated(result):
    """A tuning's validation F1, as the search has it and as evaluation has it."""
    scores, objective = result["scores"]["validation"], result["objective"]
    return result["validation_f1"], {"current": scores["before"][objective], "chosen": scores["after"][objective]}
