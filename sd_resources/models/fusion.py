"""Grounding DINO's attention between the picture and the prompt, with the same arithmetic in a cheaper order."""

import torch
from torch import Tensor, nn

from sd_resources.models.kernels import Layer


class FoldedFusion(nn.Module):
    """Stands in for transformers' own, with its layers, for inputs without padding.

    A prompt has about ten tokens and the picture 20,000. The stock layer widens the picture's tokens fourfold, twice,
    and narrows them again. Here those three projections are folded into the prompt's side.
    """

    def __init__(self, layer: Layer) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, picture: Tensor, text: Tensor, **padding: Tensor) -> tuple[tuple[Tensor, None], ...]:
        """From (B, cells, C) and (B, tokens, C): what each takes from the other, and no attention weights."""
        layer, by_head = self.layer, (self.layer.num_heads, -1)
        keys = layer.text_proj(text).unflatten(2, by_head) * layer.scale
        folded = torch.einsum("bthd,hdc->bhtc", keys, layer.vision_proj.weight.unflatten(0, by_head))
        offsets = torch.einsum("bthd,hd->bht", keys, layer.vision_proj.bias.view(by_head))
        scores = torch.baddbmm(offsets.flatten(1)[..., None], folded.flatten(1, 2), picture.mT)

        values = layer.values_text_proj(text).unflatten(2, by_head)
        values = torch.einsum("bthd,chd->bhtc", values, layer.out_vision_proj.weight.unflatten(1, by_head))
        shares = scores.unflatten(1, by_head).softmax(dim=2).flatten(1, 2)
        to_picture = torch.baddbmm(layer.out_vision_proj.bias, shares.mT, values.flatten(1, 2))

        pooled = (scores.softmax(dim=2) @ picture).unflatten(1, by_head)
        to_text = torch.einsum("bhtc,hdc->bthd", pooled, layer.values_vision_proj.weight.unflatten(0, by_head))
        return (to_picture, None), (layer.out_text_proj(to_text.flatten(2) + layer.values_vision_proj.bias), None)
