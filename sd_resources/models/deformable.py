"""The sampling step of deformable attention, for the CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class DeformableSampling(nn.Module):
    """Stands in for transformers' own, which holds every sample before summing them: 350 MB a layer.

    A bilinear sample is a weighted sum of four cells, so each query's result is one weighted bag of table rows.
    """

    def forward(
        self,
        value: Tensor,
        shapes: Tensor,
        shapes_hw: list[tuple[int, int]],
        level_starts: Tensor,
        locations: Tensor,
        weights: Tensor,
        step: int,
    ) -> Tensor:
        """`value` is (B, cells, heads, C), `weights` (B, queries, heads, levels, points) and `locations` their xy."""
        batch, _, heads, channels = value.shape
        maps = value.float().split([height * width for height, width in shapes_hw], dim=1)
        first_rows = torch.arange(batch * heads).view(batch, 1, heads, 1)
        total = value.new_zeros(batch * locations.shape[1] * heads, channels, dtype=torch.float32)
        for level, (height, width) in enumerate(shapes_hw):
            # A rim of zeros, one cell before and two after, holds every sample that falls outside.
            table = F.pad(maps[level].transpose(1, 2).unflatten(2, (height, width)), (0, 0, 1, 2, 1, 2))
            x = (locations[:, :, :, level, :, 0] * width + 0.5).clamp(0, width + 1)
            y = (locations[:, :, :, level, :, 1] * height + 0.5).clamp(0, height + 1)
            corner = ((first_rows * (height + 3) + y.long()) * (width + 3) + x.long()).flatten(0, 2)
            weight, right, low = weights[:, :, :, level].float(), x.frac(), y.frac()
            for down, row_weight in ((0, weight * (1 - low)), (width + 3, weight * low)):
                for across, share in ((0, 1 - right), (1, right)):
                    rows = table.reshape(-1, channels)[down + across :]
                    total += F.embedding_bag(
                        corner, rows, mode="sum", per_sample_weights=(row_weight * share).flatten(0, 2)
                    )
        return total.view(batch, -1, heads * channels)
