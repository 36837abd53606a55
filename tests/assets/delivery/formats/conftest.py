import numpy as np
import pytest
from PIL import ExifTags, Image

from sd_assets.delivery.formats import WRITERS
from sd_resources.flights.photos import inspect_photo
from sd_resources.structures import Instances, Mask
from tests.assets.shapes import SIZE, rectangles


@pytest.fixture
def make_photo(tmp_path):
    """Saves a photo on its side, with EXIF that turns it upright. Red grows to the right and green downwards."""

    def make(name):
        y, x = np.indices(SIZE[::-1], np.uint8)
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        path = tmp_path / "flight" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.rot90(np.dstack([2 * x, 4 * y, 0 * x]))).save(path, exif=exif)
        return inspect_photo(name, str(path))

    return make


@pytest.fixture
def results(make_photo):
    """A ring, a mask in two parts that overlaps it and one in the corner; an empty photo; and a plain one."""
    ring, parts, corner = np.zeros((3, *SIZE[::-1]), bool)
    ring[5:45, 5:40] = parts[20:50, 30:50] = parts[5:20, 56:70] = corner[40:, 70:] = True
    ring[15:30, 15:25] = False
    masks = [Mask.from_crop(pixels) for pixels in (ring, parts, corner)]
    return [
        (make_photo("a.png"), Instances.from_masks(SIZE, masks, [0.9, 0.5, 0.7], ["radio", "antenna", "radio"])),
        (make_photo("b.JPG"), Instances.empty(SIZE)),
        (make_photo("église 塔.jpg"), rectangles([(0, 0, 30, 20)], [0.25], ["antenna"])),
    ]


@pytest.fixture
def export(tmp_path):
    def write(name, results):
        folder = tmp_path / "exports" / name
        folder.mkdir(parents=True)
        WRITERS[name](results, folder)
        return folder

    return write
