import cv2
import numpy as np
import pytest
from huggingface_hub import constants

from tests.tiny_models import save_tiny_models


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return save_tiny_models(tmp_path_factory.mktemp("models"))


@pytest.fixture(autouse=True)
def private_assets_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))


@pytest.fixture
def rgb():
    """A 333×201 picture with coloured blotches and one bright panel."""
    blotches = np.random.default_rng(0).integers(0, 160, (7, 11, 3), np.uint8)
    picture = cv2.resize(blotches, (333, 201), interpolation=cv2.INTER_CUBIC)
    picture[40:160, 130:170] = 240
    return picture
