import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.ndimage import zoom

from sd_resources.structures import SoftMask
from sd_resources.structures.soft_masks import pack_soft_masks, unpack_soft_masks

quick = settings(derandomize=True, deadline=None)
values = st.floats(-8, 8, width=16)
maps = arrays(np.float32, array_shapes(min_dims=2, max_dims=2, max_side=10), elements=values, fill=st.just(-1))
sizes = st.tuples(st.integers(2, 70), st.integers(2, 70))
SPOT = np.pad(np.ones((2, 1), np.float32), 2, constant_values=-1)


def test_a_map_with_nothing_positive_is_empty():
    assert SoftMask.from_map(-np.ones((4, 4)), (40, 40)).harden((40, 40)).area == 0


@quick
@given(maps, sizes)
@example(SPOT, (9, 2000))
def test_hardening_equals_upsampling_the_whole_map(logits, size_wh):
    full = zoom(logits, np.divide(size_wh[::-1], logits.shape), order=1, mode="nearest", grid_mode=True)
    hard = SoftMask.from_map(logits, size_wh).harden(size_wh).to_dense(size_wh)
    decided = np.abs(full) > 1e-4
    assert np.array_equal(hard[decided], full[decided] > 0)


def test_shifting_moves_the_mask_and_the_frame_cuts_it():
    soft = SoftMask.from_map(SPOT, (50, 60))
    assert soft.xyxy == soft.harden((50, 60)).box == (20, 20, 30, 40)
    moved = soft.shifted(-25, 7).harden((50, 40))
    assert np.array_equal(moved.to_dense((50, 40))[7:, :25], soft.harden((50, 60)).to_dense((50, 60))[:33, 25:])
    assert soft.shifted(100, 0).harden((50, 60)).area == 0


@quick
@given(st.lists(st.builds(SoftMask.from_map, maps, sizes), max_size=3))
def test_packing_round_trips(masks):
    unpacked = unpack_soft_masks(pack_soft_masks(masks))
    assert [(m.frame, m.values.tolist()) for m in unpacked] == [(m.frame, m.values.tolist()) for m in masks]
