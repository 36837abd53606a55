import cv2
import numpy as np

from sd_assets.conditioning.second_look import saliency_with_second_look
from sd_resources.flights.photos import inspect_photo


class Brightness:
    """A saliency model with a coarse grid, so that a thin bright mast is only a faint cell."""

    def input_size(self, size_wh):
        return 64, 64

    def saliency(self, rgb):
        return cv2.resize(rgb[..., 0], (40, 40), interpolation=cv2.INTER_AREA) / 255


def saliency_of(tmp_path, *masts):
    pixels = np.zeros((800, 800), np.uint8)
    for x0, y0, x1, y1 in masts:
        pixels[y0:y1, x0:x1] = 255
    cv2.imwrite(path := str(tmp_path / "photo.png"), pixels)
    return saliency_with_second_look(inspect_photo("photo.png", path), Brightness())


def test_an_empty_photo_and_a_near_tower_get_one_look(tmp_path):
    assert saliency_of(tmp_path).values.shape == saliency_of(tmp_path, (200, 0, 600, 800)).values.shape == (40, 40)


def test_two_faint_masts_become_sure_and_stay_in_place(tmp_path):
    masts = [(2, 0, 10, 120), (504, 400, 512, 560)]
    sure = saliency_of(tmp_path, *masts).resized((800, 800)) > 0.6
    found = cv2.connectedComponentsWithStats(sure.view(np.uint8))[2][1:, :4]
    np.testing.assert_allclose(np.hstack([found[:, :2], found[:, :2] + found[:, 2:]]), masts, atol=3)
