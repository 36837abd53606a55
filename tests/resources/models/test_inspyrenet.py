import importlib
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image

from sd_resources.errors import ModelError
from sd_resources.models import inspyrenet_tiles
from sd_resources.models.inspyrenet import Inspyrenet
from tests.tiny_models import SALIENCY_SIDE, tiny_inspyrenet

KIND = "transparent-background"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("tile", [256, 48])
def test_saliency_equals_the_packages_remover(tiny, rgb, tmp_path, monkeypatch, tile):
    monkeypatch.setattr(inspyrenet_tiles, "TILE", tile)
    monkeypatch.setenv("NO_ALBUMENTATIONS_UPDATE", "1")
    monkeypatch.setenv("TRANSPARENT_BACKGROUND_FILE_PATH", str(tmp_path))
    monkeypatch.setitem(sys.modules, "pymatting", None)  # Optional, and compiles for a minute.
    package = importlib.import_module("transparent_background.Remover")
    monkeypatch.setattr(package, "InSPyReNet_SwinB", lambda **_: tiny_inspyrenet())
    (tmp_path / ".transparent-background").mkdir()
    (tmp_path / ".transparent-background/config.yaml").write_text(f"base: {{base_size: {[SALIENCY_SIDE] * 2}}}")
    weights = torch.load(tiny[KIND])
    del weights["input_side"]
    torch.save(weights, tmp_path / "base.pth")
    remover = package.Remover(device="cpu", ckpt=str(tmp_path / "base.pth"))
    expected = np.array(remover.process(Image.fromarray(rgb), type="map"))[..., 0]

    saliency = torch.from_numpy(Inspyrenet(tiny[KIND], "fp32").saliency(rgb))[None, None]
    stretched = torch.nn.functional.interpolate(saliency, rgb.shape[:2], mode="bilinear", align_corners=True)
    assert expected.std() > 10
    np.testing.assert_allclose(stretched[0, 0] * 255, expected + 0.5, atol=0.52)


def test_reduced_precision_gives_nearly_the_same_map(tiny, rgb):
    exact, reduced = (Inspyrenet(tiny[KIND], precision).saliency(rgb) for precision in ("fp32", "reduced"))
    assert np.abs(exact - reduced).mean() < 0.02


def test_missing_weights_are_an_error(tiny, tmp_path):
    weights = torch.load(tiny[KIND])
    del weights["attention0.threshold"]
    torch.save(weights, tmp_path / "short.pth")
    with pytest.raises(ModelError, match=r"attention0\.threshold"):
        Inspyrenet(tmp_path / "short.pth", "fp32")


def test_it_is_silent_uses_no_network_and_leaves_the_home_folder_alone(tiny, tmp_path):
    script = """
import logging, pathlib, sys, numpy
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
from sd_resources.models.inspyrenet import Inspyrenet
Inspyrenet(pathlib.Path(sys.argv[1]), "fp32").saliency(numpy.zeros((30, 40, 3), "uint8"))
assert "albumentations" not in sys.modules and not logging.getLogger().handlers
"""
    environment = os.environ | {"HOME": str(tmp_path)}
    run = subprocess.run([sys.executable, "-c", script, tiny[KIND]], env=environment, capture_output=True, text=True)
    assert (run.returncode, run.stdout + run.stderr, list(tmp_path.iterdir())) == (0, "", [])
