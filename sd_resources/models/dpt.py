"""Relative depth from DPT, and from Depth Anything, which is DPT's head on DINOv2."""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForDepthEstimation, DPTImageProcessor
from transformers.models.dpt.image_processing_dpt import get_resize_output_image_size

from sd_resources.errors import ModelError
from sd_resources.models.pretrained import load_model, load_processor
from sd_resources.models.runtime import Network
from sd_resources.structures import Size

# The first fusion layer has no second input, so this part of it never runs and Intel's checkpoints leave it out.
UNUSED_WEIGHTS = ("neck.fusion_stage.layers.0.residual_layer1.",)


class Dpt:
    def __init__(self, path: Path, precision: str) -> None:
        self._processor = load_processor(DPTImageProcessor, path)
        model = load_model(AutoModelForDepthEstimation, path, UNUSED_WEIGHTS)
        if getattr(model.config, "depth_estimation_type", "relative") != "relative":
            raise ModelError(f"The model at {path} gives metres, which grow with distance: choose a relative one")
        # bfloat16 has too few steps for a map that is read on a scale of 0 to 255.
        last = [layer for layer in model.head.modules() if isinstance(layer, torch.nn.Conv2d)][-1]
        self._network = Network(model, precision, lambda model, pixels: (model(pixels).predicted_depth,), [last])

    def input_size(self, size_wh: Size) -> Size:
        processor = self._processor
        size = get_resize_output_image_size(
            torch.empty(size_wh[::-1], device="meta"),
            (processor.size.height, processor.size.width),
            processor.keep_aspect_ratio,
            processor.ensure_multiple_of,
        )
        return size.width, size.height

    def depth(self, rgb: np.ndarray) -> np.ndarray:
        pixels = self._processor(rgb, input_data_format="channels_last", return_tensors="pt").pixel_values
        return self._network(pixels)[0][0].numpy()
