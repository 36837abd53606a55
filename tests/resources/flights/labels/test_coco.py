import json
from pathlib import Path

import pytest
from pycocotools import mask as coco_mask
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.labels import read_labels
from tests.resources.flights.labels.writing import SIZE, coco, write

FORMATS = Path(__file__).parents[5] / "shared/data/formats"
SQUARE = [2, 4, 12, 4, 12, 14, 2, 14]
RLE = {"size": [20, 40], "counts": [44, 10, 746]}


def read(folder, *annotations):
    return read_labels(write(folder / "labels.json", coco(annotations=annotations)), {"a.jpg": SIZE}).photos["a.jpg"]


def test_a_listed_photo_may_have_no_objects(tmp_path):
    assert len(read(tmp_path)) == 0


def test_every_kind_of_outline(tmp_path):
    compressed = RLE | {"counts": coco_mask.frPyObjects(RLE, 20, 40)["counts"].decode()}
    outlines = [[SQUARE], SQUARE, [[0, 0, 1, 1], SQUARE], RLE, compressed]
    labels = read(tmp_path, *({"segmentation": outline} for outline in outlines))
    assert [mask.area for mask in labels.masks] == [100, 100, 100, 10, 10]
    assert labels.xyxy.tolist() == [[2, 4, 12, 14]] * 3 + [[2, 4, 3, 14]] * 2


def test_boxes_are_cut_to_the_frame_and_have_no_mask(tmp_path):
    labels = read(
        tmp_path,
        {"bbox": [30, -2, "20", 8], "segmentation": [], "category_id": "2"},
        {"bbox": [50, 0, 5, 5]},
        {"bbox": [10, 8, 10, 4], "segmentation": [[]], "attributes": {"rotation": 90}},
    )
    assert labels.xyxy.tolist() == [[30, 0, 40, 6], [13, 5, 17, 15]]
    assert (labels.masks, labels.classes) == ((None, None), ("antenna", "antenna"))


def test_cvats_brushed_masks_are_not_crowds(tmp_path):
    crowd = {"segmentation": RLE, "iscrowd": 1}
    assert read(tmp_path, crowd, crowd | {"attributes": {"occluded": False}}).crowd.tolist() == [True, False]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(tmp_path, encoding):
    (tmp_path / "a.json").write_text(json.dumps(coco(["é.jpg"]), ensure_ascii=False), encoding)
    assert list(read_labels(UPath(tmp_path / "a.json"), {"é.jpg": SIZE}).photos) == ["é.jpg"]


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({}, "neither a bbox nor"),
        ({"bbox": [1, 2, 3]}, "annotations.0: bbox"),
        ({"bbox": [1, 2, 3, float("nan")]}, "annotations.0.bbox.3"),
        ({"bbox": [1, 2, 3, 4], "image_id": 9}, "image_id 9"),
        ({"bbox": [1, 2, 3, 4], "category_id": 9}, "category_id 9"),
        ({"segmentation": [SQUARE[:-1]]}, "odd number"),
        ({"segmentation": [[*SQUARE, 1e12, 0]]}, "far outside"),
        ({"segmentation": RLE | {"size": [40, 20]}}, "RLE's size"),
        ({"segmentation": RLE | {"counts": [5, 10**9]}}, "do not add up"),
        ({"segmentation": RLE | {"counts": [5, 10**30]}}, "too large"),
        ({"segmentation": RLE | {"counts": "oooo"}}, "damaged"),
    ],
)
def test_a_malformed_annotation_is_named(tmp_path, annotation, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(tmp_path, annotation)
    assert "labels.json" in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"images": [', "not valid JSON"),
        ([{"image_id": 1}], "expected COCO"),
        ({"images": []}, "annotations: Field required"),
        (coco() | {"images": coco()["images"] * 2}, "same id"),
    ],
)
def test_a_malformed_file_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_labels(write(tmp_path / "labels.json", content), {"a.jpg": SIZE})


@pytest.mark.skipif(not FORMATS.exists(), reason="the real sample files are absent")
@pytest.mark.parametrize("name", ["cvat/instances_default.json", "roboflow/_annotations.coco.json"])
def test_real_exports_equal_pycocotools(name):
    document = json.loads((FORMATS / name).read_bytes())
    sizes = {image["file_name"]: (image["width"], image["height"]) for image in document["images"]}
    labels = read_labels(UPath(FORMATS / name), sizes)
    for image in document["images"]:
        outlines = [row["segmentation"] for row in document["annotations"] if row["image_id"] == image["id"]]
        expected = [coco_mask.merge(coco_mask.frPyObjects(row, image["height"], image["width"])) for row in outlines]
        found = labels.photos[image["file_name"]]
        assert [mask.to_coco(found.size_wh)["counts"].encode() for mask in found.masks] == [
            r["counts"] for r in expected
        ]
