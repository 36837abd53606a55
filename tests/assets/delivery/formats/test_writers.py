from typing import get_args

import pytest
from PIL import Image
from upath import UPath

from sd_assets.delivery.formats import WRITERS
from sd_resources.flights.labels import read_labels
from sd_resources.settings.schema import ExportFormat
from tests.assets.shapes import SIZE, rectangles


def test_every_format_has_a_writer():
    assert set(WRITERS) == set(get_args(ExportFormat))


@pytest.mark.parametrize("name", WRITERS)
def test_a_flight_without_instances_is_exported(name, make_photo, export):
    folder = export(name, [(make_photo("a.jpg"), rectangles([]))])
    assert any(folder.iterdir()) == (name != "crops")


@pytest.mark.parametrize(("name", "files_per_photo"), [("yolo", 2), ("png", 2), ("crops", 1), ("overlays", 1)])
def test_namesakes_never_collide_and_no_picture_has_exif(name, files_per_photo, make_photo, export):
    names = ["a.jpg", "a.png", "A.JPG", "a.jpg.png", "100MEDIA/a.jpg", "101MEDIA/a.jpg"]
    folder = export(name, [(make_photo(each), rectangles([(0, 0, 5, 5)])) for each in names])
    files = [path for path in folder.rglob("*") if path.suffix in (".jpg", ".png", ".txt")]
    assert len({str(path).casefold() for path in files}) == len(names) * files_per_photo
    for path in files:
        if path.suffix != ".txt":
            with Image.open(path) as picture:
                assert not picture.getexif()


@pytest.mark.parametrize("name", ["cvat", "coco-polygons", "yolo"])
def test_exports_come_back_as_the_same_labels(name, results, make_photo, export):
    namesakes = ["100MEDIA/a.png", "101MEDIA/a.png", *([] if name == "yolo" else ["c.jpg", "c.png"])]
    results += [(make_photo(each), rectangles([(x, 0, 9, 9)])) for x, each in enumerate(namesakes)]
    labels = read_labels(UPath(export(name, results)), {photo.name: photo.size_wh for photo, _ in results})
    assert not labels.unmatched
    for photo, instances in results:
        labelled = labels.photos[photo.name]
        assert labelled.classes == instances.classes
        assert [mask.to_coco(SIZE) for mask in labelled.masks] == [mask.to_coco(SIZE) for mask in instances.masks]
        assert not labelled.crowd.any()
