import shutil

import pytest
from PIL import Image

from sd_assets.delivery.report.assets import report
from sd_assets.pipeline import Request
from sd_resources.data_folder import DataFolder
from sd_resources.flights.registry import Flight
from tests.snapshots import exported, snapshot


@pytest.fixture
def make(flight, data):
    """Makes the report of one photo, without Dagster, and gives how many were computed and reused."""
    for name in ("photo_002.jpg", "photo_003.jpg"):
        (flight / name).unlink()
    folder = DataFolder(data)
    folder.registry.save(Flight(name="orbit", folder=str(flight)))

    def call(**refine):
        index = Request(folder, {"refine": refine}).open("orbit").make_through(report)
        return index.computed, index.reused

    return call


def test_only_what_changed_is_written(make, data):
    folder = data / "exports/orbit"
    assert make() == (1, 0)
    first, files, pictures = exported(data), snapshot(folder, "[!l]*"), snapshot(folder / "report_files", "*.jpg")
    assert make() == (0, 1)
    assert snapshot(folder, "[!l]*") == files

    assert make(min_score=1) == (1, 0)
    assert snapshot(folder / "report_files", "*.jpg") == pictures
    assert '"doubt":"nothing_found"' in (folder / "report.html").read_text()
    assert make() == (0, 1)
    assert exported(data) == first

    shutil.rmtree(folder / "report_files")
    assert make() == (0, 1)
    assert exported(data) == first


def test_a_removed_photo_leaves_nothing_behind_and_no_picture_has_exif(make, flight, data):
    make()
    before = exported(data)
    exif = Image.Exif()
    exif[0x010F] = "DJI"
    Image.effect_mandelbrot((300, 200), (-2, -1, 1, 1), 30).save(flight / "extra.jpg", exif=exif)
    assert make() == (1, 1)
    added = [data / "exports" / name for name in exported(data).keys() - before.keys() if name.endswith(".jpg")]
    assert added
    for path in added:
        with Image.open(path) as picture:
            assert not picture.getexif()
    (flight / "extra.jpg").unlink()
    make()
    assert exported(data) == before
