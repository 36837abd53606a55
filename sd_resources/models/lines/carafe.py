"""CARAFE (Wang et al., 2019): upsampling by kernels that are predicted from the content."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

KERNEL = 3


class Carafe(nn.Module):
    """Doubles height and width. Its sizes are those that give the parameters of the paper's Table 5."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.compress = nn.Conv2d(channels, channels // 4, 1)
        self.encode = nn.Conv2d(channels // 4, 4 * KERNEL**2, 3, padding=1)
        self.project = nn.Conv2d(channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, height, width = x.shape
        kernels = self.encode(self.compress(x)).permute(0, 2, 3, 1).unflatten(3, (4, KERNEL**2)).softmax(4)
        padded = F.pad(x, [KERNEL // 2] * 4).permute(0, 2, 3, 1)
        shifts = [padded[:, i : i + height, j : j + width] for i in range(KERNEL) for j in range(KERNEL)]
        # Each pixel's neighbours are weighed once for each of the four pixels that it becomes.
        quads = (kernels @ torch.stack(shifts, 3)).view(batch, height, width, 2, 2, channels)
        return self.project(quads.transpose(2, 3).reshape(batch, 2 * height, 2 * width, channels).permute(0, 3, 1, 2))
