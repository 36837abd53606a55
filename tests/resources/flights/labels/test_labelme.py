import base64

import cv2
import numpy as np
import pytest
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.labels import read_labels
from tests.resources.flights.labels.writing import SIZE, write


def page(*shapes, photo="a.jpg"):
    return {"shapes": shapes, "imagePath": photo, "imageWidth": 40, "imageHeight": 20}


def shape(kind, *points, **more):
    return {"label": "radio", "shape_type": kind, "points": points, **more}


def read(folder, *shapes):
    return read_labels(write(folder / "a.json", page(*shapes)), {"a.jpg": SIZE}).photos["a.jpg"]


def test_every_kind_of_shape(tmp_path):
    painted = base64.b64encode(cv2.imencode(".png", np.eye(4, dtype=np.uint8))[1]).decode()
    labels = read(
        tmp_path,
        shape("rectangle", (9, 8), (1, 2)),
        shape("polygon", (-5, 0), (4, 0), (4, 4), (-5, 4)),
        shape("circle", (20, 10), (20, 16)),
        shape("mask", (38, 5), (41, 8), mask=painted),
        shape("line", (0, 0), (9, 9)),
    )
    assert labels.xyxy.tolist() == [[1, 2, 9, 8], [0, 0, 4, 4], [14, 4, 26, 16], [38, 5, 40, 7]]
    assert [mask and mask.area for mask in labels.masks] == [None, 16, pytest.approx(113, abs=4), 2]


def test_class_names_that_look_alike_are_one_class(tmp_path):
    names = ["radio é", " radio\xa0e\u0301\n", ""]
    labels = read(tmp_path, *(shape("rectangle", (1, 1), (2, 2), label=name) for name in names))
    assert labels.classes == ("radio é", "radio é", "component")


def test_a_group_is_one_object(tmp_path):
    parts = [shape("polygon", (x, 0), (x + 2, 0), (x + 2, 2), (x, 2), group_id=0) for x in (0, 10)]
    labels = read(tmp_path, *parts, shape("rectangle", (1, 1), (2, 2)))
    assert (len(labels), labels.masks[0].area) == (2, 8)


@pytest.mark.parametrize(
    ("drawing", "cause"),
    [(shape("cuboid", (1, 1)), "cuboid"), (shape("polygon", (1,)), "shapes.0.points"), (shape("mask", (1, 1)), "PNG")],
)
def test_a_bad_shape_is_named(tmp_path, drawing, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, drawing)


def test_a_folder_with_repeated_renamed_and_missing_photos(tmp_path):
    write(tmp_path / "100MEDIA/a.json", page())
    write(tmp_path / "101MEDIA/a.json", page(shape("rectangle", (1, 1), (2, 2))))
    write(tmp_path / "renamed.json", page(photo="..\\old\\name.jpg"))
    write(tmp_path / "gone.json", page(photo="gone.jpg"))
    write(tmp_path / "mission.json", {"waypoints": []})
    write(tmp_path / "._renamed.json", "\0")
    photos = ["100MEDIA/a.jpg", "101MEDIA/a.jpg", "renamed.jpg", "unlisted.jpg"]
    labels = read_labels(UPath(tmp_path), dict.fromkeys(photos, SIZE))
    assert {name: len(found) for name, found in labels.photos.items()} == dict(zip(photos[:3], [0, 1, 0], strict=True))
    assert labels.unmatched == ["gone.json"]
