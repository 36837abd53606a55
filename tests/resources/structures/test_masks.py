import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as coco_mask

from sd_resources.structures import Mask
from sd_resources.structures.masks import pack_masks, unpack_masks

quick = settings(derandomize=True, deadline=None)
crops = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12))
margins = st.tuples(*[st.tuples(st.integers(0, 2), st.integers(0, 2))] * 2)
RING = np.abs(np.hypot(*np.mgrid[-6:7, -6:7]) - 5) < 1.5


def test_the_empty_mask():
    for mask in (Mask.empty(), Mask.from_crop(np.zeros((0, 3))), Mask.from_crop(np.zeros((2, 3)), (1, 1))):
        assert (mask.area, mask.box, mask.to_dense((4, 3)).any()) == (0, (0, 0, 0, 0), False)


@quick
@given(crops, margins)
@example(RING, ((0, 0), (2, 0)))
@example(np.ones((3, 2), bool), ((0, 0), (0, 0)))
def test_a_mask_keeps_its_pixels_and_equals_pycocotools(crop, margin):
    dense = np.pad(crop, margin)
    mask, size_wh = Mask.from_crop(crop, (margin[1][0], margin[0][0])), dense.shape[::-1]
    expected = coco_mask.encode(np.asfortranarray(dense, np.uint8))
    assert np.array_equal(mask.to_dense(size_wh), dense)
    assert mask.to_coco(size_wh) == {"size": expected["size"], "counts": expected["counts"].decode()}
    assert [*mask.box[:2], *mask.box.size_wh] == coco_mask.toBbox(expected).tolist()
    assert mask.area == dense.sum()


@quick
@given(st.lists(crops.map(Mask.from_crop), max_size=4))
def test_packing_round_trips(masks):
    unpacked = unpack_masks(pack_masks(masks))
    assert [(mask.box, mask.runs.tolist()) for mask in unpacked] == [(mask.box, mask.runs.tolist()) for mask in masks]
