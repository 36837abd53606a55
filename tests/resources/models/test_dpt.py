import json
import shutil

import numpy as np
import pytest
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForDepthEstimation

from sd_resources.errors import ModelError
from sd_resources.models.dpt import Dpt


@pytest.mark.parametrize("kind", ["dpt", "depth-anything"])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-4), ("reduced", 0.05)])
def test_depth_equals_the_librarys(tiny, rgb, kind, precision, tolerance):
    inputs = AutoImageProcessor.from_pretrained(tiny[kind])(Image.fromarray(rgb), return_tensors="pt")
    with torch.no_grad():
        expected = AutoModelForDepthEstimation.from_pretrained(tiny[kind])(**inputs).predicted_depth[0].numpy()
    model = Dpt(tiny[kind], precision)
    depth = model.depth(rgb)

    assert model.input_size((333, 201)) == tuple(inputs.pixel_values.shape[:1:-1])
    assert depth.dtype == np.float32
    assert len(np.unique(depth)) > 2000  # Not the few hundred values that bfloat16 has in this range.
    np.testing.assert_allclose(depth, expected, atol=tolerance * np.ptp(expected))


def test_a_model_that_gives_metres_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny["depth-anything"], tmp_path / "metric")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"depth_estimation_type": "metric"}))
    with pytest.raises(ModelError, match="metres"):
        Dpt(folder, "fp32")
