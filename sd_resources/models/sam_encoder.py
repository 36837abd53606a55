"""SAM's image encoder on the library's own layers, arranged to keep its working set small."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sd_resources.models.kernels import Layer, attention, pieces

MLP_ROWS = 16


class SamEncoder(nn.Module):
    """(B, 3, H, W) pixels to (B, C, H/16, W/16). `neck` takes channels last; blocks may be Meta's or transformers'."""

    def __init__(self, patches: nn.Module, positions: Tensor, blocks: Iterable[nn.Module], neck: nn.Module) -> None:
        super().__init__()
        self.patches, self.positions, self.neck = patches, positions, neck
        self.blocks: Layer = nn.ModuleList(blocks)

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = (self.patches(pixels) + self.positions).contiguous()
        for block in self.blocks:
            attention_norm, attention_layer, mlp_norm, mlp = block.children()
            window = block.window_size or tokens.shape[1]
            for strip in tokens.split(window, dim=1):
                strip += _attend_in_windows(attention_layer, attention_norm(strip), window)
            for strip in tokens.split(MLP_ROWS, dim=1):
                strip += mlp(mlp_norm(strip))
        return self.neck(tokens)


def _attend_in_windows(layer: Layer, strip: Tensor, window: int) -> Tensor:
    """For a (B, height, width, C) strip that is at most one window high."""
    batch, height, width, channels = strip.shape
    count, head_size = -(-width // window), layer.rel_pos_h.shape[1]
    qkv = layer.qkv(strip)
    if (height, width) != (window, count * window):
        # SAM pads with zeros before this projection, which turns them into its bias.
        padded = layer.qkv.bias.expand(batch, window, count * window, -1).contiguous()
        padded[:, :height, :width] = qkv
        qkv = padded
    qkv = qkv.view(batch, window, count, window, 3, -1, head_size).permute(4, 0, 2, 5, 1, 3, 6)
    query, key, value = qkv.contiguous().view(3, -1, window, window, head_size)
    attended = _attend(layer, query, key, value)
    attended = attended.reshape(batch, count, -1, window, window, head_size).permute(0, 3, 1, 4, 2, 5)
    return layer.proj(attended.reshape(batch, window, -1, channels)[:, :height, :width].contiguous())


def _attend(layer: Layer, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    """Attention of (heads, side, side, C) tensors with the relative-position bias, which is never built whole.

    The bias is a term for the key's row plus one for its column: 200 million numbers in each global layer.
    """
    heads, side = query.shape[:2]
    steps = torch.arange(side, device=query.device)
    offsets = steps[:, None] - steps + side - 1
    by_row = torch.einsum("nhwc,hkc->nhwk", query, layer.rel_pos_h[offsets]).flatten(1, 2)
    by_column = torch.einsum("nhwc,wkc->nhwk", query, layer.rel_pos_w[offsets]).flatten(1, 2)
    query, key, value = (query * layer.scale).flatten(1, 2), key.flatten(1, 2), value.flatten(1, 2)
    if query.is_cpu and query.dtype == torch.float32:
        return _attend_with_bias(query, key, value, by_row, by_column)
    # Where products are cheap, a query gains all its terms, and a key gains one-hot codes that pick its two.
    columns = F.one_hot(steps, side).to(key.dtype).expand(heads, side, side, side)
    codes = columns.transpose(1, 2).flatten(1, 2), columns.flatten(1, 2)
    return attention(torch.cat([query, by_row, by_column], dim=-1), torch.cat([key, *codes], dim=-1), value)


def _attend_with_bias(query: Tensor, key: Tensor, value: Tensor, by_row: Tensor, by_column: Tensor) -> Tensor:
    attended, by_row, by_column = torch.empty_like(value), by_row.contiguous(), by_column.contiguous()
    for heads, rows in pieces(query, key):
        bias = (by_row[None, heads, rows, :, None] + by_column[None, heads, rows, None, :]).flatten(3)
        inputs = query[None, heads, rows], key[None, heads], value[None, heads]
        attended[heads, rows] = F.scaled_dot_product_attention(*inputs, bias, scale=1)[0]
    return attended
