"""InSPyReNet's refinement stages, a tile at a time. Whole, the last one holds a dozen 270 MB tensors."""

from itertools import product

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sd_resources.models.kernels import Layer

TILE = 256
MARGIN = 5  # A stage is five 3×3 convolutions deep.


class TiledStage(nn.Module):
    """Stands in for the package's `SICA`, whose norms must be fused. The last stage's features are never read."""

    def __init__(self, stage: Layer, keeps_features: bool) -> None:
        super().__init__()
        self.stage, self.keeps_features = stage.to(memory_format=torch.channels_last), keeps_features

    def forward(self, features: Tensor, saliency: Tensor, detail: Tensor | None = None) -> tuple[Tensor, Tensor]:
        batch, _, height, width = features.shape
        context = self._context(features, saliency, detail)
        key, value = self.stage.conv_key(context).flatten(2), self.stage.conv_value(context).flatten(2)
        refined = key.new_empty(batch, self.stage.depth if self.keeps_features else 0, height, width)
        logits = key.new_empty(batch, 1, height, width)
        for y, x in product(range(0, height, TILE), range(0, width, TILE)):
            top, left = min(y, MARGIN), min(x, MARGIN)
            tile = features[..., y - top : y + TILE + MARGIN, x - left : x + TILE + MARGIN]
            tile = self._refine(tile.contiguous(memory_format=torch.channels_last), key, value)
            tile = tile[..., top : top + TILE, left : left + TILE]
            logits[..., y : y + TILE, x : x + TILE] = self.stage.conv_out4(tile)
            if self.keeps_features:
                refined[..., y : y + TILE, x : x + TILE] = tile
        return refined, logits

    def _context(self, features: Tensor, saliency: Tensor, detail: Tensor | None) -> Tensor:
        """(B, C, regions, 1): the features summed over the foreground, the background and the doubtful regions."""
        stage, size = self.stage, features.shape[2:]
        lead = _resized(saliency, size).sigmoid() - stage.threshold
        regions = [lead.clip(0, 1), (-lead).clip(0, 1), stage.threshold - lead.abs()]
        if detail is not None:
            lead = _resized(detail, size).sigmoid() - stage.lthreshold
            regions += [lead.clip(0, 1), (-lead).clip(0, 1)]
        shares = _resized(torch.cat(regions, dim=1), stage.stage_size).flatten(2)
        # Not a transpose: the weights were trained with the features regrouped in this way.
        rows = _resized(features, stage.stage_size).reshape(len(features), shares.shape[2], -1)
        return (shares @ rows).mT[..., None]

    def _refine(self, tile: Tensor, key: Tensor, value: Tensor) -> Tensor:
        stage = self.stage
        shares = (key.mT @ stage.conv_query(tile).flatten(2) * stage.depth**-0.5).softmax(dim=1)
        shares = shares.unflatten(2, tile.shape[2:]).contiguous(memory_format=torch.channels_last)
        # A pixel's context is a mix of five values at most, so the convolution can act on the shares instead.
        mixing = stage.conv_out1.conv
        kernels = torch.einsum("ochw,bcr->borhw", mixing.weight, value)
        context = [F.conv2d(*pair, mixing.bias, padding=1) for pair in zip(shares.split(1), kernels, strict=True)]
        return stage.conv_out3(stage.conv_out2(torch.cat([tile, torch.cat(context).relu_()], dim=1)))


def _resized(maps: Tensor, size_hw: tuple[int, ...]) -> Tensor:
    return maps if maps.shape[2:] == size_hw else F.interpolate(maps, size_hw, mode="bilinear")
