"""SAM's mask decoder on transformers' layers, with the same arithmetic in a cheaper order.

A prompt has seven tokens and the image 4,096. The stock decoder projects the image's tokens in every attention, for
every prompt; here each projection is folded into the prompt's side instead. That side stays in float32.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sd_resources.models import kernels
from sd_resources.models.kernels import Layer


class Cells(NamedTuple):
    """The image's tokens, as what varies, (B, cells, C), plus a float32 part that all of them have in common, (C,).

    The common part adds over a thousand to attention scores that differ by five, which bfloat16 could not tell apart.
    B is 1 until the prompts have changed the image.
    """

    varying: Tensor
    common: Tensor

    @classmethod
    def centred(cls, tokens: Tensor, dtype: torch.dtype) -> "Cells":
        common = tokens.mean(dim=0)
        return cls((tokens - common).to(dtype).contiguous()[None], common)

    def plus(self, other: "Cells") -> "Cells":
        return Cells(self.varying + other.varying, self.common + other.common)

    def rows(self, vectors: Tensor) -> Tensor:
        """All the prompts' vectors, as one matrix for each of the B images."""
        return vectors.reshape(len(self.varying), -1, vectors.shape[-1]).to(self.varying.dtype)


class SamDecoder(nn.Module):
    positions: Tensor

    def __init__(self, model: Layer) -> None:
        super().__init__()
        self.prompts, self.decoder = model.prompt_encoder, model.mask_decoder
        self.register_buffer("positions", model.get_image_wide_positional_embeddings()[0].flatten(1).T.detach())

    def forward(
        self, embedding: Tensor, prompts: Tensor, cells_hw: tuple[int, int], batch_size: int, dtype: torch.dtype
    ) -> list[tuple[Tensor, Tensor]]:
        """Per batch of (N, 2) points or (N, 4) boxes: logits (n, 3, 4h, 4w) of the top left h×w cells, and IoUs."""
        image = Cells.centred(embedding.flatten(1).T + self.prompts.no_mask_embed.weight, dtype)
        positions = Cells.centred(self.positions, dtype)
        results = []
        for batch in prompts.split(batch_size):
            tokens, seen = self._exchange(self._tokens(batch), image, positions)
            cells = seen.varying.unflatten(1, embedding.shape[1:])[:, : cells_hw[0], : cells_hw[1]]
            logits = self._logits(tokens, cells + seen.common.to(dtype))
            results.append((logits, self.decoder.iou_prediction_head(tokens[:, 0])[:, 1:]))
        return results

    def _tokens(self, prompts: Tensor) -> Tensor:
        if prompts.shape[1] == 2:
            encoded, _ = self.prompts(prompts[None, :, None], torch.ones_like(prompts[None, :, :1]), None, None)
        else:
            encoded, _ = self.prompts(None, None, prompts[None], None)
        outputs = torch.cat([self.decoder.iou_token.weight, self.decoder.mask_tokens.weight])
        return torch.cat([outputs.expand(len(prompts), -1, -1), encoded[0]], dim=1)

    def _exchange(self, prompt: Tensor, image: Cells, positions: Cells) -> tuple[Tensor, Cells]:
        """The two-way transformer."""
        transformer, tokens = self.decoder.transformer, prompt
        for layer in transformer.layers:
            if layer.skip_first_layer_pe:
                tokens = layer.self_attn(tokens[None], tokens[None], tokens[None])[0][0]
            else:
                query = (tokens + prompt)[None]
                tokens = tokens + layer.self_attn(query, query, tokens[None])[0][0]
            tokens, placed = layer.layer_norm1(tokens), image.plus(positions)
            tokens = layer.layer_norm2(tokens + _read(layer.cross_attn_token_to_image, tokens + prompt, placed, image))
            tokens = layer.layer_norm3(tokens + layer.mlp(tokens))
            written = _write(layer.cross_attn_image_to_token, tokens + prompt, tokens, placed, image)
            norm = layer.layer_norm4
            image = Cells(
                F.layer_norm(written, norm.normalized_shape, norm.weight.to(written.dtype), None, norm.eps), norm.bias
            )
        tokens = tokens + _read(transformer.final_attn_token_to_image, tokens + prompt, image.plus(positions), image)
        return transformer.layer_norm_final_attn(tokens), image

    def _logits(self, tokens: Tensor, cells: Tensor) -> Tensor:
        decoder, norm, dtype = self.decoder, self.decoder.upscale_layer_norm, cells.dtype
        batch, height, width, _ = cells.shape
        halves = _subdivide(decoder.upscale_conv1, cells)
        halves = F.layer_norm(halves, norm.normalized_shape, norm.weight.to(dtype), norm.bias.to(dtype), norm.eps)
        quarters = F.gelu(_subdivide(decoder.upscale_conv2, F.gelu(halves)))
        mlps = decoder.output_hypernetworks_mlps
        filters = torch.stack([mlps[mask](tokens[:, 1 + mask]) for mask in range(1, len(mlps))], dim=1)
        logits = filters.to(dtype) @ quarters.flatten(1, -2).mT
        logits = logits.view(batch, -1, height, width, 2, 2, 2, 2).permute(0, 1, 2, 4, 6, 3, 5, 7)
        return logits.reshape(batch, -1, 4 * height, 4 * width)


def _read(attention: Layer, query: Tensor, placed: Cells, image: Cells) -> Tensor:
    """What the prompt's tokens take from the image. Softmax ignores what all keys have in common."""
    heads = attention.num_attention_heads
    query = attention.q_proj(query).unflatten(2, (heads, -1)) * attention.scaling
    folded = torch.einsum("bthd,hdc->bhtc", query, attention.k_proj.weight.unflatten(0, (heads, -1)))
    pooled = kernels.attention(placed.rows(folded), placed.varying, image.varying).view(folded.shape) + image.common
    values = torch.einsum("bhtc,hdc->bthd", pooled, attention.v_proj.weight.unflatten(0, (heads, -1)))
    return attention.out_proj(values.flatten(2) + attention.v_proj.bias)


def _write(attention: Layer, key: Tensor, value: Tensor, placed: Cells, image: Cells) -> Tensor:
    """The whole image plus what it takes from the prompt's tokens."""
    heads = attention.num_attention_heads
    key = attention.k_proj(key).unflatten(2, (heads, -1)) * attention.scaling
    key = key - key.mean(dim=1, keepdim=True)  # Softmax ignores the shift, and smaller scores round less.
    folded = torch.einsum("bthd,hdc->bhtc", key, attention.q_proj.weight.unflatten(0, (heads, -1)))
    common = torch.einsum("bthd,hd->bht", key, attention.q_proj(placed.common[None]).view(heads, -1))
    scores = torch.baddbmm(placed.rows(common[..., None]), placed.rows(folded), placed.varying.mT)
    shares = scores.view(*common.shape, -1).softmax(dim=2).flatten(1, 2)
    value = attention.v_proj(value).unflatten(2, (heads, -1))
    value = torch.einsum("bthd,chd->bhtc", value, attention.out_proj.weight.unflatten(1, (heads, -1)))
    value = value.flatten(1, 2) + (attention.out_proj.bias + image.common) / heads  # Each head's shares add up to one.
    return torch.baddbmm(image.varying.expand(len(value), -1, -1), shares.mT, value.to(shares.dtype))


def _subdivide(convolution: Layer, cells: Tensor) -> Tensor:
    """A 2×2 transposed convolution of stride 2, as a matrix product: (..., C) to (..., 4, C')."""
    weight = convolution.weight.permute(2, 3, 1, 0).flatten(0, 2).to(cells.dtype)
    return F.linear(cells, weight, convolution.bias.repeat(4).to(cells.dtype)).unflatten(-1, (4, -1))
