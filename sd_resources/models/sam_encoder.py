"""SAM's image encoder on the library's own layers, arranged to keep its working set small."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

# How many attention scores, and how many tokens of the MLP, are worked on at a time.
SCORES_AT_ONCE = {"cpu": 2**21}
TOKENS_AT_ONCE = {"cpu": 1024}
ON_A_GPU = 2**28


class SamEncoder(nn.Module):
    """(B, 3, H, W) pixels to (B, C, H/16, W/16). `neck` takes channels last; blocks may be Meta's or transformers'."""

    def __init__(self, patches: nn.Module, positions: Tensor, blocks: Iterable[nn.Module], neck: nn.Module) -> None:
        super().__init__()
        self.patches, self.positions, self.blocks, self.neck = patches, positions, nn.ModuleList(blocks), neck

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = (self.patches(pixels) + self.positions).contiguous()
        for block in self.blocks:
            attention_norm, attention, mlp_norm, mlp = block.children()
            tokens += _attention(attention, attention_norm(tokens), block.window_size or tokens.shape[1])
            for part in tokens.flatten(0, 2).split(TOKENS_AT_ONCE.get(tokens.device.type, ON_A_GPU)):
                part += mlp(mlp_norm(part))
        return self.neck(tokens)


def _attention(layer: nn.Module, tokens: Tensor, window: int) -> Tensor:
    """Attention inside square windows of a (B, side, side, C) grid."""
    batch, side, _, channels = tokens.shape
    count, head_size = -(-side // window), layer.rel_pos_h.shape[1]
    qkv = layer.qkv(tokens)
    if count * window > side:
        # SAM pads with zeros before this projection, which turns them into its bias.
        padded = layer.qkv.bias.expand(batch, count * window, count * window, -1).contiguous()
        padded[:, :side, :side] = qkv
        qkv = padded
    qkv = qkv.view(batch, count, window, count, window, 3, -1, head_size).permute(5, 0, 1, 3, 6, 2, 4, 7)
    query, key, value = qkv.reshape(3, -1, window, window, head_size)
    attended = _attend(query, key.flatten(1, 2), value.flatten(1, 2), layer.rel_pos_h, layer.rel_pos_w)
    attended = attended.view(batch, count, count, -1, window, window, head_size).permute(0, 1, 4, 2, 5, 3, 6)
    return layer.proj(attended.reshape(batch, count * window, count * window, channels)[:, :side, :side])


def _attend(query: Tensor, key: Tensor, value: Tensor, row_table: Tensor, column_table: Tensor) -> Tensor:
    """Builds the relative-position bias a piece at a time: whole, it is 200 million numbers in each global layer."""
    heads, side = query.shape[:2]
    steps = torch.arange(side, device=query.device)
    offsets = steps[:, None] - steps + side - 1
    by_row = torch.einsum("nhwc,hkc->nhwk", query, row_table[offsets]).flatten(1, 2)
    by_column = torch.einsum("nhwc,wkc->nhwk", query, column_table[offsets]).flatten(1, 2)
    query = query.flatten(1, 2)
    queries_at_once = SCORES_AT_ONCE.get(query.device.type, ON_A_GPU) // side**2
    heads_at_once = max(queries_at_once // side**2, 1)
    attended = torch.empty_like(query)
    for head in range(0, heads, heads_at_once):
        group = slice(head, head + heads_at_once)
        for start in range(0, side**2, queries_at_once):
            piece = group, slice(start, start + queries_at_once)
            bias = (by_row[piece][..., :, None] + by_column[piece][..., None, :]).flatten(2)
            attended[piece] = F.scaled_dot_product_attention(
                query[piece][None], key[group][None], value[group][None], bias[None]
            )[0]
    return attended
