import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sd_resources.models.lines.tiles import CERTAIN, tiled_chances


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(1, 700), st.integers(1, 700))
def test_tiles_put_every_pixel_back_in_its_place_and_none_is_larger_than_asked(height, width):
    rgb, shapes = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8), set()

    def predict(tile):
        shapes.update(tile.shape[:2])
        return np.stack([tile[..., 0] / 255, 1 - tile[..., 0] / 255])

    chances = tiled_chances(rgb, 256, 2, predict) / CERTAIN
    np.testing.assert_allclose(chances, [rgb[..., 0] / 255, 1 - rgb[..., 0] / 255], atol=1e-4)
    assert all(side <= 256 and side % 32 == 0 for side in shapes)


def test_tiles_that_disagree_leave_no_seam():
    answers = iter([0.0, 1.0] * 3)
    [chances] = tiled_chances(np.zeros((64, 900, 3), np.uint8), 256, 1, lambda _: np.full((1, 64, 256), next(answers)))
    assert np.ptp(chances) == CERTAIN
    assert np.abs(np.diff(chances[0] / CERTAIN)).max() < 0.03
