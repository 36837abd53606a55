"""Any network by name, taking pixels as they come from a photo."""

from pathlib import Path

import safetensors.torch
import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from sd_resources.errors import ModelError
from sd_resources.models.checkpoints import reading
from sd_resources.models.lines.card import read_card
from sd_resources.models.lines.names import parse_network
from sd_resources.models.lines.unet import UNet


class LineNetwork(nn.Module):
    """(B, H, W, 3) RGB in 0..255 to (B, 1 + classes, H, W) logits, the background's first."""

    def __init__(self, name: str, classes: int, pretrained: bool = False) -> None:
        super().__init__()
        switches, decoder, encoder = parse_network(name, pretrained)
        outputs = 1 + classes
        on = dict.fromkeys(switches, True)
        self.body = _rival(decoder, encoder, outputs, pretrained) if decoder else UNet(outputs, **on)
        self.mean = nn.Buffer(255 * torch.tensor(IMAGENET_DEFAULT_MEAN))
        self.spread = nn.Buffer(255 * torch.tensor(IMAGENET_DEFAULT_STD))
        self.to(memory_format=torch.channels_last)

    def forward(self, rgb: Tensor) -> Tensor:
        return self.body(self.normalized(rgb))

    def normalized(self, rgb: Tensor) -> Tensor:
        return ((rgb - self.mean) / self.spread).permute(0, 3, 1, 2)


def load_network(path: Path) -> LineNetwork:
    card = read_card(path)
    network = LineNetwork(card.network, len(card.classes))
    with reading(path):
        network.load_state_dict(safetensors.torch.load_file(path))
    return network.eval()


def _rival(decoder: str, encoder: str, outputs: int, pretrained: bool) -> nn.Module:
    import segmentation_models_pytorch as smp

    # timm lacks SegFormer's own encoders.
    name, weights = (encoder, "imagenet") if encoder.startswith("mit_") else (f"tu-{encoder}", True)
    try:
        return smp.create_model(decoder, name, weights if pretrained else None, classes=outputs)
    except Exception as error:  # An unknown name and a failed download each come as several types.
        reason = " ".join(str(error).split())[:160]
        remedy = "check its name" + (" and the connection, or train it from scratch" if pretrained else "")
        raise ModelError(f"The encoder {encoder} cannot be had ({reason}): {remedy}") from error
