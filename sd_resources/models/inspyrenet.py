"""Saliency from InSPyReNet, the network of the transparent-background package.

The package's `Remover` is not used: it writes into the home folder and upsamples to the full frame.
"""

import sys
import warnings
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval
from torchvision.transforms.functional import normalize, to_tensor

from sd_resources.models.checkpoints import reading
from sd_resources.models.inspyrenet_tiles import TiledStage
from sd_resources.models.inspyrenet_windows import RowwiseBlock
from sd_resources.models.kernels import Layer
from sd_resources.models.runtime import Network, device
from sd_resources.structures import Size

BASE_SIDE = 1024
MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def _import_alone(module: str) -> Any:
    """Skips the package's `__init__`, which sets up logging for a GUI and lets albumentations ask for updates."""
    package = "transparent_background"
    bare = module_from_spec(find_spec(package))  # type: ignore[arg-type]
    sys.modules.setdefault(package, bare)
    try:
        with warnings.catch_warnings(action="ignore"):
            return import_module(f"{package}.{module}")
    finally:
        if sys.modules[package] is bare:
            del sys.modules[package]


InSPyReNet = _import_alone("InSPyReNet").InSPyReNet
SwinTransformer = _import_alone("backbones.SwinTransformer").SwinTransformer
ConvWithNorm = _import_alone("modules.layers").Conv2d


class Inspyrenet:
    def __init__(self, path: Path, precision: str) -> None:
        with reading(path), warnings.catch_warnings(action="ignore"):
            weights = torch.load(path, map_location="cpu", weights_only=True)
            self._side = int(weights.pop("input_side", BASE_SIDE))
            model = _network_for(weights, self._side)
            model.load_state_dict(weights)
        for layer in model.eval().modules():
            if isinstance(layer, ConvWithNorm) and layer.bn is not None:
                layer.conv, layer.bn = fuse_conv_bn_eval(layer.conv, layer.bn), None
        model.attention0 = TiledStage(model.attention0, keeps_features=False)
        model.attention1 = TiledStage(model.attention1, keeps_features=True)
        model.attention2 = TiledStage(model.attention2, keeps_features=True)
        if device().type == "cpu":
            for stage in model.backbone.layers:
                stage.blocks = nn.ModuleList(map(RowwiseBlock, stage.blocks))
        model.to(device())  # Only its own `to` moves the pyramid's kernels.
        self._network = Network(Logits(model), precision, lambda net, pixels: (net(pixels),))

    def input_size(self, size_wh: Size) -> Size:
        return self._side, self._side

    def saliency(self, rgb: np.ndarray) -> np.ndarray:
        resized = Image.fromarray(rgb).resize((self._side, self._side), Image.Resampling.BILINEAR)
        values = self._network(normalize(to_tensor(resized), MEAN, STD)[None])[0][0, 0].sigmoid().numpy()
        return (values - values.min()) / (np.ptp(values) + 1e-8)


class Logits(nn.Module):
    """The model's own `forward` would stretch them to 0..1 over the whole batch."""

    def __init__(self, model: Layer) -> None:
        super().__init__()
        self.model = model

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model.forward_inspyre(pixels)["saliency"][-1]


def _network_for(weights: dict[str, Tensor], side: int) -> Layer:
    """An InSPyReNet of the size that the weights have."""
    tables = [
        [
            table
            for name, table in weights.items()
            if name.startswith(f"backbone.layers.{stage}.") and name.endswith("bias_table")
        ]
        for stage in range(4)
    ]
    width = len(weights["backbone.patch_embed.proj.weight"])
    depths, heads = [len(stage) for stage in tables], [stage[0].shape[1] for stage in tables]
    backbone = SwinTransformer(embed_dim=width, depths=depths, num_heads=heads, window_size=12)
    channels = [width * factor for factor in (1, 1, 2, 4, 8)]
    return InSPyReNet(backbone, channels, len(weights["decoder.conv1.conv.weight"]), [side, side], threshold=None)
