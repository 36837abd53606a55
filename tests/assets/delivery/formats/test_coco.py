import json

import numpy as np
import pytest
import supervision as sv
from pycocotools import mask as coco_mask

from sd_assets.delivery.formats import coco_dataset
from sd_resources.structures import Instances, Mask
from tests.assets.shapes import SIZE, rectangles


def test_a_mask_without_pixels_is_left_out(make_photo):
    dataset = coco_dataset([(make_photo("x/a.jpg"), Instances.from_masks(SIZE, [Mask.empty()]))], {"preset": "open"})
    assert dataset["images"] == [{"id": 1, "file_name": "x/a.jpg", "width": 90, "height": 60}]
    assert (dataset["annotations"], dataset["info"]) == ([], {"preset": "open"})


def test_annotations_hold_rle_its_tight_box_and_a_score(results):
    annotations = json.loads(json.dumps(coco_dataset(results, {})))["annotations"]
    assert [(each["score"], each["iscrowd"]) for each in annotations] == [(0.9, 0), (0.5, 0), (0.7, 0), (0.25, 0)]
    for annotation in annotations:
        assert annotation["bbox"] == coco_mask.toBbox(annotation["segmentation"]).tolist()
        assert annotation["area"] == coco_mask.area(annotation["segmentation"])


@pytest.mark.parametrize(
    ("name", "file"), [("cvat", "annotations/instances_default.json"), ("coco-polygons", "instances.json")]
)
def test_supervision_reads_the_same_masks(name, file, results, export, tmp_path):
    path = export(name, results) / file
    dataset = sv.DetectionDataset.from_coco(str(tmp_path / "flight"), str(path), mask_rasterizer="pycocotools")
    for photo, instances in results:
        loaded = dataset.annotations[photo.url]
        assert tuple(dataset.classes[index] for index in loaded.class_id) == instances.classes
        assert all(np.array_equal(loaded.mask[row], mask.to_dense(SIZE)) for row, mask in enumerate(instances.masks))


def test_photos_that_cvat_would_confuse_go_to_separate_tasks(make_photo, export):
    results = [(make_photo(name), rectangles([(0, 0, 5, 5)])) for name in ("a.jpg", "a.png", "x/a.jpg")]
    folder = export("cvat", results)
    tasks = {path.name: json.loads(path.read_text())["images"] for path in folder.glob("annotations/*")}
    assert {name: [image["file_name"] for image in images] for name, images in tasks.items()} == {
        "instances_default.json": ["a.jpg", "x/a.jpg"],
        "instances_2.json": ["a.png"],
    }
    assert [label["name"] for label in json.loads((folder / "task_labels.txt").read_text())] == ["component"]
