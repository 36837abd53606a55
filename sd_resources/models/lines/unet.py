"""UNet with the paper's three switches. With all three on, it is TLSUNet."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from timm.models.ghostnet import GhostBottleneck, GhostModuleV2
from torch import Tensor, nn

from sd_resources.models.lines.acmix import ACmix
from sd_resources.models.lines.carafe import Carafe


def convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True))


def dfc_ghost(inputs: int, outputs: int) -> nn.Module:
    if inputs == 3:  # As in GhostNet, a plain convolution reads the colours.
        return convolution(inputs, outputs)
    block = GhostBottleneck(inputs, outputs, outputs, mode="attn")
    # With GhostNet's 1×1 kernels here, a network this narrow is very slow to learn what a line is.
    block.set_submodule("ghost1", GhostModuleV2(inputs, outputs, kernel_size=3))
    return nn.Sequential(block, nn.ReLU())


class Plan(NamedTuple):
    """Channels and numbers of blocks by level, from full resolution down to a sixteenth."""

    block: Callable[[int, int], nn.Module]
    widths: tuple[int, ...]
    encoder_depths: tuple[int, ...]
    decoder_depths: tuple[int, ...]

    def stage(self, inputs: int, width: int, depth: int) -> nn.Module:
        return nn.Sequential(self.block(inputs, width), *(self.block(width, width) for _ in range(depth - 1)))


VGG16 = Plan(convolution, (64, 128, 256, 512, 512), (2, 2, 3, 3, 3), (2, 2, 2, 2))
# The paper gives only totals. They are spent at the coarse levels: at the fine ones a block mostly waits for memory.
GHOST = Plan(dfc_ghost, (16, 32, 96, 192, 288), (1, 1, 1, 2, 2), (1, 1, 1, 1))


class UNet(nn.Module):
    """(B, 3, H, W) to (B, outputs, H, W) logits."""

    def __init__(self, outputs: int, ghost: bool = False, acmix: bool = False, carafe: bool = False) -> None:
        super().__init__()
        plan = GHOST if ghost else VGG16
        widths = plan.widths
        self.encoder = nn.ModuleList(map(plan.stage, (3, *widths), widths, plan.encoder_depths))
        self.acmix = ACmix(widths[-1]) if acmix else None
        self.upsamplers = nn.ModuleList(
            Carafe(width) if carafe else nn.Upsample(scale_factor=2, mode="bilinear") for width in widths[1:]
        )
        self.decoder = nn.ModuleList(
            plan.stage(widths[level] + widths[level + 1], widths[level], depth)
            for level, depth in enumerate(plan.decoder_depths)
        )
        self.segmentation_head = nn.Conv2d(widths[0], outputs, 1)
        # It starts out expecting mostly background, which would otherwise take hundreds of steps to learn.
        nn.init.constant_(self.segmentation_head.get_parameter("bias")[1:], -3)

    def forward(self, x: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for stage in self.encoder:
            skips.append(stage(torch.max_pool2d(skips[-1], 2) if skips else x))
        x = skips.pop()
        if self.acmix:
            x = x + self.acmix(x)
        for level in reversed(range(len(skips))):
            x = self.decoder[level](torch.cat([skips.pop(), self.upsamplers[level](x)], 1))
        return self.segmentation_head(x)
