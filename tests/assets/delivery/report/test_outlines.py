import re

import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from sd_assets.delivery.report.outlines import outline, sample
from sd_resources.structures import Mask


def rings(path):
    numbers = (re.findall(r"-?[\d.]+", ring) for ring in path.split("z")[:-1])
    return [np.array(ring, float).reshape(-1, 2).cumsum(axis=0).astype(np.int32) for ring in numbers]


def test_an_empty_mask_has_no_outline():
    assert outline(Mask.empty()) == ""


@settings(derandomize=True, deadline=None)
@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14)).filter(np.any), st.integers(1, 5))
def test_sampling_the_runs_is_sampling_the_pixels(pixels, step):
    mask = Mask.from_crop(pixels)
    assert np.array_equal(sample(mask, step), mask.crop()[::step, ::step])


def test_a_large_outline_is_short_and_keeps_holes_and_parts():
    pixels = np.zeros((2000, 1500), np.uint8)
    cv2.ellipse(pixels, (600, 1000), (400, 800), 10, 0, 360, 1, thickness=200)
    pixels[100:500, 1300:1450] = 1
    path = outline(Mask.from_crop(pixels))
    drawn = cv2.fillPoly(np.zeros_like(pixels), rings(path), 1)
    assert len(rings(path)) == 3
    assert (drawn & pixels).sum() / (drawn | pixels).sum() > 0.97
    assert len(path) < 3000
