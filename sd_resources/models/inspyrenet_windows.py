"""InSPyReNet's Swin blocks for the CPU, a row of windows at a time, and with no work on the padding."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sd_resources.models.kernels import Layer

PADDING = -1


class RowwiseBlock(nn.Module):
    """Stands in for the package's `SwinTransformerBlock`, with its layers, for one picture. Its stage sets H and W."""

    H: int
    W: int

    def __init__(self, block: Layer) -> None:
        super().__init__()
        self.block = block

    def forward(self, tokens: Tensor, seams: Tensor) -> Tensor:
        """`tokens` is (1, H·W, C). `seams` (windows, N, N) keeps apart the tokens that the shift brought together."""
        block, layer, rows = self.block, self.block.attn, self._rows()
        bias = layer.relative_position_bias_table[layer.relative_position_index].permute(2, 0, 1).contiguous()[None]
        result = torch.empty(tokens.shape)
        for row, row_seams in zip(rows, seams.unflatten(0, (len(rows), -1)), strict=True):
            slots = (row != PADDING).nonzero()[:, 0]
            part = tokens[0].index_select(0, row[slots]).float()
            # Swin pads with zeros before this projection, which turns them into its bias.
            qkv = layer.qkv.bias.float().repeat(len(row), 1).index_copy_(0, slots, layer.qkv(block.norm1(part)).float())
            attended = self._attend(qkv, bias + row_seams[:, None] if block.shift_size else bias)
            part += layer.proj(attended.index_select(0, slots))
            result[0].index_copy_(0, row[slots], part.add_(block.mlp(block.norm2(part))))
        return result

    def _rows(self) -> Tensor:
        """(rows of windows, slots): which token lies in each slot, window by window, after padding and the shift."""
        side, shift = self.block.window_size, self.block.shift_size
        grid = torch.arange(self.H * self.W).view(self.H, self.W)
        grid = F.pad(grid, (0, -self.W % side, 0, -self.H % side), value=PADDING).roll((-shift, -shift), (0, 1))
        return grid.view(len(grid) // side, side, -1, side).transpose(1, 2).flatten(1)

    @torch.autocast("cpu", enabled=False)
    def _attend(self, qkv: Tensor, bias: Tensor) -> Tensor:
        _, heads, slots, _ = bias.shape
        query, key, value = qkv.view(len(qkv) // slots, slots, 3, heads, -1).permute(2, 0, 3, 1, 4)
        return F.scaled_dot_product_attention(query, key, value, bias).transpose(1, 2).reshape(len(qkv), -1)
