"""ACmix (Pan et al., 2022): attention and convolution over one set of projections. Equations 11 to 14."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

KERNEL = 3


class ACmix(nn.Module):
    """Keeps the shape of (B, C, H, W). A pixel attends to those of a `window` square that lie inside the map."""

    def __init__(self, channels: int, heads: int = 4, window: int = 7) -> None:
        super().__init__()
        self.heads, self.window, depth = heads, window, channels // heads
        self.project = nn.Conv2d(channels, 3 * channels, 1)
        self.mix = nn.Linear(3 * heads, KERNEL**2, bias=False)
        self.shift = nn.Conv2d(depth * KERNEL**2, channels, KERNEL, padding="same", groups=depth, bias=False)
        self.alpha, self.beta = nn.Parameter(torch.tensor(0.5)), nn.Parameter(torch.tensor(0.5))
        # It starts as a plain shift and sum: the nth of the mixed maps is read at the kernel's nth place.
        self.shift.weight.data.copy_(torch.eye(KERNEL**2).view(-1, KERNEL, KERNEL))

    def forward(self, x: Tensor) -> Tensor:
        batch, _, height, width = x.shape
        pieces = self.project(x).reshape(batch, 3 * self.heads, -1, height * width)
        # The deepest map is small, so masking all pairs is quicker than gathering each window.
        queries, keys, values = pieces.mT.chunk(3, 1)
        attended = F.scaled_dot_product_attention(queries, keys, values, self._neighbours(height, width, x.device))
        mixed = self.mix(pieces.permute(0, 3, 2, 1)).reshape(batch, height, width, -1)
        return self.alpha * attended.mT.reshape(x.shape) + self.beta * self.shift(mixed.permute(0, 3, 1, 2))

    def _neighbours(self, height: int, width: int, device: torch.device) -> Tensor:
        def near(size: int) -> Tensor:
            places = torch.arange(size, device=device)
            return (places[:, None] - places).abs() <= self.window // 2

        return (near(height)[:, None, :, None] & near(width)[None, :, None, :]).reshape(height * width, -1)
