"""The published weights on a drawn scene. Each test is skipped, with the reason, where its weights cannot be had."""

import cv2
import numpy as np
import pytest

from sd_resources.errors import ModelError
from sd_resources.models.registry import fetch, load, release_models
from sd_resources.settings import ModelChoice
from sd_resources.structures import box_iou

SIZE = (640, 480)
BALL = np.array([[230, 260, 410, 440]], np.float32)


@pytest.fixture(autouse=True)
def private_assets_cache():
    """Replaces the folder's fixture, so that downloads are kept, and frees the large models."""
    yield
    release_models()


@pytest.fixture
def scene():
    """A shaded red ball on a chequered floor that recedes under a blue sky."""
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    below = np.maximum(y - 150, 1)
    squares = (np.floor((x - 320) * 3 / below) + np.floor(2000 / below)) % 2
    rgb = np.where(y[..., None] > 170, 110 + 40 * squares[..., None], [150, 190, 240])
    shading = 1 - np.hypot(x - 290, y - 315)[..., None] / 220
    rgb = np.where(np.hypot(x - 320, y - 350)[..., None] < 90, shading * [255, 30, 30], rgb)
    return cv2.blur(rgb.astype(np.uint8), (2, 2))


def real(role, kind):
    try:
        fetch(role, ModelChoice(kind=kind))
    except ModelError as error:
        pytest.skip(str(error))
    return load(role, ModelChoice(kind=kind))


@pytest.mark.parametrize("kind", ["dpt", "depth-anything"])
def test_the_floor_is_nearer_than_the_sky(scene, kind):
    depth = cv2.resize(real("depth", kind).depth(scene), SIZE)
    assert depth[450:, :150].mean() > depth[220:250, :150].mean() > depth[:100].mean()


def test_sam_outlines_the_ball_from_a_box_and_from_a_point(scene):
    sam = real("segmenter", "sam")
    embedding = sam.embed(scene, SIZE)
    (mask,) = sam.segment_boxes(embedding, SIZE, BALL)
    assert mask.harden(SIZE).area == pytest.approx(np.pi * 90**2, rel=0.03)
    assert box_iou(sam.propose(embedding, SIZE, np.array([[320, 350]])).xyxy, BALL).max() > 0.9


def test_transparent_background_finds_the_ball(scene):
    saliency = cv2.resize(real("saliency", "transparent-background").saliency(scene), SIZE)
    assert saliency[300:400, 270:370].mean() > 0.5 > saliency[:, :200].mean()


@pytest.mark.parametrize("kind", ["grounding-dino", "sam3"])
def test_the_detectors_best_box_is_the_ball(scene, kind):
    found = real("detector", kind).detect(scene, SIZE, "red ball", 0.05)
    assert box_iou(found.xyxy, BALL)[found.scores.argmax(), 0] > 0.7
