from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask

from sd_resources.flights.labels.rasterizing import polygon_runs, runs_to_mask, unpack_counts
from sd_resources.structures import Mask

quick = settings(derandomize=True, deadline=None)
polygons = st.lists(st.tuples(st.floats(-20, 70), st.floats(-20, 50)), min_size=3, max_size=8).map(np.array)


@quick
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_an_rle_gives_the_same_mask_as_its_pixels(dense):
    counts = coco_mask.encode(np.asfortranarray(dense, np.uint8))["counts"].decode()
    mask, expected = runs_to_mask(unpack_counts(counts), dense.shape[::-1]), Mask.from_crop(dense)
    assert (mask.box, mask.runs.tolist()) == (expected.box, expected.runs.tolist())


@quick
@given(st.lists(polygons, min_size=1, max_size=3), st.sampled_from([(50, 30), (9100, 6300)]))
def test_polygons_equal_those_of_pycocotools(parts, size_wh):
    expected = coco_mask.merge(coco_mask.frPyObjects([part.ravel().tolist() for part in parts], *size_wh[::-1]))
    assert runs_to_mask(polygon_runs(parts, size_wh), size_wh).to_coco(size_wh)["counts"] == expected["counts"].decode()


def test_runs_of_no_length_are_harmless():
    assert runs_to_mask(np.array([1, 0, 0, 1, 0, 1, 1, 0]), (2, 2)).to_dense((2, 2)).tolist() == [[0, 1], [1, 0]]


@quick
@given(st.text("0123456?@O`oé ", max_size=20) | st.lists(st.integers(-3, 9), max_size=5))
def test_any_counts_give_a_mask_inside_the_frame_or_an_error(counts):
    mask = Mask.empty()
    with suppress(ValueError):
        mask = runs_to_mask(unpack_counts(counts), (3, 2))
    assert mask.to_dense((3, 2)).sum() == mask.area
