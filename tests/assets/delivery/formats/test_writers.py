from typing import get_args

import pytest
from PIL import Image

from sd_assets.delivery.formats import WRITERS
from sd_resources.settings.schema import ExportFormat
from tests.assets.shapes import rectangles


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
