"""Score-CAM (the paper's equation 15), by TorchCAM."""

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torchcam.methods import ScoreCAM

from sd_resources.models.lines.networks import LineNetwork
from sd_resources.models.lines.tiles import pad_to_stride
from sd_resources.models.lines.unet import UNet
from sd_resources.models.runtime import device


@torch.no_grad()
def heat_maps(network: LineNetwork, rgb: np.ndarray) -> list[np.ndarray | None]:
    """For each class an (H, W) map in 0..1, or None where the network finds none of it.

    Each of the last decoder stage's channels masks the picture in turn, and is weighed by how sure the network stays
    of the pixels that it gave to the class.
    """
    body = network.to(device()).body
    pixels = network.normalized(torch.tensor(pad_to_stride(rgb), device=device())[None])
    maps: list[np.ndarray | None] = []
    with ScoreCAM(body, "decoder.0" if isinstance(body, UNet) else "decoder", batch_size=1) as score_cam:
        [logits] = body(pixels)
        for place in range(1, len(logits)):
            if not (region := logits.argmax(0) == place).any():
                maps.append(None)
                continue
            [heat] = score_cam(targets=partial(_log_odds, place=place, region=region))
            stretched = torch.nn.functional.interpolate(heat[None], pixels.shape[2:], mode="bilinear")
            maps.append(stretched[0, 0, : rgb.shape[0], : rgb.shape[1]].cpu().numpy())
    return maps


def _log_odds(logits: Tensor, place: int, region: Tensor) -> Tensor:
    others = torch.cat([logits[:place], logits[place + 1 :]]).logsumexp(0)
    return (logits[place] - others)[region].mean()
