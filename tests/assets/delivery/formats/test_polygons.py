import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco_mask

from sd_assets.delivery.formats.polygons import part_polygons, single_polygon
from sd_resources.structures import Mask


def test_a_rectangle_is_its_four_corners():
    polygon = single_polygon(Mask.from_crop(np.ones((2, 3)), (10, 20)))
    assert sorted(polygon.tolist()) == [[10, 20], [10, 22], [13, 20], [13, 22]]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(0, 2**32 - 1), st.floats(0, 1))
def test_polygons_give_back_every_pixel_of_any_mask(seed, density):
    rng = np.random.default_rng(seed)
    height, width = rng.integers(1, 25, 2).tolist()
    pixels = rng.random((height, width)) < density
    pixels[rng.integers(height), rng.integers(width)] = True
    mask = Mask.from_crop(pixels)
    for polygons in (part_polygons(mask), [single_polygon(mask)]):
        rle = coco_mask.merge(coco_mask.frPyObjects([part.ravel().tolist() for part in polygons], height, width))
        assert rle["counts"] == coco_mask.encode(np.asfortranarray(pixels, np.uint8))["counts"]
