"""SAM's mask decoder on transformers' layers, with the same arithmetic in a cheaper order.

A prompt has seven tokens and the image 4,096. The stock decoder projects the image's tokens in every attention, for every
prompt; here each projection is folded into the prompt's side instead. That side always stays in float32.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F


class SamDecoder(nn.Module):
    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.prompts, self.decoder = model.prompt_encoder, model.mask_decoder
        self.register_buffer("positions", model.get_image_wide_positional_embeddings()[0].flatten(1).T.contiguous())

    def forward(
        self, embedding: Tensor, prompts: Tensor, cells_hw: tuple[int, int], batch_size: int, dtype: torch.dtype
    ) -> list[tuple[Tensor, Tensor]]:
        """For each batch of (N, 2) points or (N, 4) boxes: logits (n, 3, 4h, 4w) of the top left h×w cells, and IoUs."""
        points, boxes = (prompts[None, :, None], None) if prompts.shape[1] == 2 else (None, prompts[None])
        labels = None if points is None else torch.ones_like(points[..., 0])
        sparse, dense = self.prompts(points, labels, boxes, None)
        outputs = torch.cat([self.decoder.iou_token.weight, self.decoder.mask_tokens.weight])
        tokens = torch.cat([outputs.expand(len(prompts), -1, -1), sparse[0]], dim=1)
        image = (embedding + dense[0]).flatten(1).T.contiguous()[None]
        image, placed, positions = image.to(dtype), (image + self.positions).to(dtype), self.positions.to(dtype)
        results = []
        for batch in tokens.split(batch_size):
            batch, seen = self._exchange(batch, image, placed, positions)
            cells = seen.unflatten(1, embedding.shape[1:])[:, : cells_hw[0], : cells_hw[1]]
            results.append((self._logits(batch, cells), self.decoder.iou_prediction_head(batch[:, 0])[:, 1:]))
        return results

    def _exchange(self, prompt: Tensor, image: Tensor, placed: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        """The two-way transformer. `placed` is the image plus its positions."""
        transformer, tokens = self.decoder.transformer, prompt
        image, placed = image.expand(len(prompt), -1, -1), placed.expand(len(prompt), -1, -1)
        for layer in transformer.layers:
            if layer.skip_first_layer_pe:
                tokens = layer.self_attn(tokens[None], tokens[None], tokens[None])[0][0]
            else:
                query = (tokens + prompt)[None]
                tokens = tokens + layer.self_attn(query, query, tokens[None])[0][0]
            tokens = layer.layer_norm1(tokens)
            tokens = layer.layer_norm2(tokens + _read(layer.cross_attn_token_to_image, tokens + prompt, placed, image))
            tokens = layer.layer_norm3(tokens + layer.mlp(tokens))
            image = _norm(
                layer.layer_norm4, _write(layer.cross_attn_image_to_token, tokens + prompt, tokens, placed, image)
            )
            placed = image + positions
        tokens = tokens + _read(transformer.final_attn_token_to_image, tokens + prompt, placed, image)
        return transformer.layer_norm_final_attn(tokens), image

    def _logits(self, tokens: Tensor, cells: Tensor) -> Tensor:
        decoder = self.decoder
        batch, height, width, _ = cells.shape
        halves = F.gelu(_norm(decoder.upscale_layer_norm, _subdivide(decoder.upscale_conv1, cells.contiguous())))
        quarters = F.gelu(_subdivide(decoder.upscale_conv2, halves))
        mlps = decoder.output_hypernetworks_mlps
        filters = torch.stack([mlps[mask](tokens[:, 1 + mask]) for mask in range(1, len(mlps))], dim=1)
        logits = filters.to(cells.dtype) @ quarters.flatten(1, -2).mT
        logits = logits.view(batch, -1, height, width, 2, 2, 2, 2).permute(0, 1, 2, 4, 6, 3, 5, 7)
        return logits.reshape(batch, -1, 4 * height, 4 * width)


def _read(attention: nn.Module, query: Tensor, placed: Tensor, image: Tensor) -> Tensor:
    """What the prompt's tokens take from the image. The keys' bias is the same for all cells, so softmax ignores it."""
    heads = attention.num_attention_heads
    query = attention.q_proj(query).unflatten(2, (heads, -1))
    folded = torch.einsum("bthd,hdc->bhtc", query, attention.k_proj.weight.unflatten(0, (heads, -1)))
    folded = folded.flatten(1, 2).to(image.dtype)
    pooled = F.scaled_dot_product_attention(folded[:, None], placed[:, None], image[:, None], scale=attention.scaling)
    pooled = pooled[:, 0].float().unflatten(1, (heads, -1))
    values = torch.einsum("bhtc,hdc->bthd", pooled, attention.v_proj.weight.unflatten(0, (heads, -1)))
    return attention.out_proj(values.flatten(2) + attention.v_proj.bias)


def _write(attention: nn.Module, key: Tensor, value: Tensor, placed: Tensor, image: Tensor) -> Tensor:
    """The image plus what it takes from the prompt's tokens."""
    heads = attention.num_attention_heads
    key = attention.k_proj(key).unflatten(2, (heads, -1)) * attention.scaling
    key = key - key.mean(dim=1, keepdim=True)  # Softmax ignores the shift, and smaller scores round less.
    folded = torch.einsum("bthd,hdc->bhtc", key, attention.q_proj.weight.unflatten(0, (heads, -1)))
    bias = torch.einsum("bthd,hd->bht", key, attention.q_proj.bias.unflatten(0, (heads, -1)))
    scores = torch.baddbmm(bias.flatten(1)[..., None].to(image.dtype), folded.flatten(1, 2).to(image.dtype), placed.mT)
    shares = scores.unflatten(1, (heads, -1)).softmax(dim=2).flatten(1, 2)
    value = attention.v_proj(value).unflatten(2, (heads, -1))
    value = torch.einsum("bthd,chd->bhtc", value, attention.out_proj.weight.unflatten(1, (heads, -1)))
    value = value.flatten(1, 2) + attention.out_proj.bias / heads  # Each head's shares add up to one.
    return torch.baddbmm(image, shares.mT, value.to(image.dtype))


def _subdivide(convolution: nn.Module, cells: Tensor) -> Tensor:
    """A 2×2 transposed convolution of stride 2, as a matrix product: (..., C) to (..., 4, C')."""
    weight = convolution.weight.permute(2, 3, 1, 0).flatten(0, 2).to(cells.dtype)
    return F.linear(cells, weight, convolution.bias.repeat(4).to(cells.dtype)).unflatten(-1, (4, -1))


def _norm(layer: nn.Module, cells: Tensor) -> Tensor:
    return F.layer_norm(
        cells, layer.normalized_shape, layer.weight.to(cells.dtype), layer.bias.to(cells.dtype), layer.eps
    )
