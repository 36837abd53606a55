import numpy as np

from sd_assets.segmentation.masks import without_pinholes
from sd_resources.structures import SoftMask


def test_pinholes_are_filled_but_a_large_hole_and_a_notch_stay():
    wanted = np.ones((30, 20), np.float16)
    wanted[10:16, 5:11] = wanted[0, 3] = -1
    speckled = wanted.copy()
    speckled[3, 3] = speckled[25, 8:10] = -1
    np.testing.assert_array_equal(without_pinholes(SoftMask(speckled, (0, 0, 20, 30))).values, wanted)
