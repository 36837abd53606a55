"""SAM from one of Meta's original .pth files, through segment-anything."""

from pathlib import Path

import torch
from segment_anything import sam_model_registry
from torch import Tensor, nn
from torchvision.ops import Permute

from sd_resources.models.checkpoints import reading
from sd_resources.models.kernels import Layer
from sd_resources.models.sam_encoder import SamEncoder

VARIANT_BY_WIDTH = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}


class MetaDecoder(nn.Module):
    """Meta's own decoder, called like `SamDecoder`. It always runs in float32."""

    def __init__(self, sam: Layer) -> None:
        super().__init__()
        self.prompts, self.decoder = sam.prompt_encoder, sam.mask_decoder

    def forward(
        self, embedding: Tensor, prompts: Tensor, cells_hw: tuple[int, int], batch_size: int, dtype: torch.dtype
    ) -> list[tuple[Tensor, Tensor]]:
        positions, results = self.prompts.get_dense_pe(), []
        for batch in prompts.split(batch_size):
            points = (batch[:, None], torch.ones_like(batch[:, :1])) if batch.shape[1] == 2 else None
            sparse, dense = self.prompts(points, None if points else batch, None)
            logits, scores = self.decoder(embedding[None], positions, sparse, dense, multimask_output=True)
            results.append((logits[..., : 4 * cells_hw[0], : 4 * cells_hw[1]], scores))
        return results


def load_encoder(path: Path) -> SamEncoder:
    encoder = _load(path).image_encoder
    neck = nn.Sequential(Permute([0, 3, 1, 2]), encoder.neck)
    return SamEncoder(encoder.patch_embed, encoder.pos_embed, encoder.blocks, neck)


def load_decoder(path: Path) -> MetaDecoder:
    return MetaDecoder(_load(path))


def _load(path: Path) -> Layer:
    """The file is mapped, so a part that is not used is not read."""
    with reading(path):
        weights = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
        with torch.device("meta"):
            sam = sam_model_registry[VARIANT_BY_WIDTH[weights["image_encoder.pos_embed"].shape[-1]]]()
        sam.load_state_dict(weights, assign=True)
    return sam.float()
