"""ACmix and CARAFE against loops that follow their papers pixel by pixel."""

from itertools import product

import pytest
import torch

from sd_resources.models.lines.acmix import ACmix
from sd_resources.models.lines.carafe import Carafe
from tests.tiny_models import enliven

AROUND = list(product((-1, 0, 1), repeat=2))


@pytest.fixture(autouse=True)
def seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def at(maps, y, x):
    """The channels at a pixel, or zeros outside the map."""
    height, width = maps.shape[-2:]
    return maps[..., y, x] if 0 <= y < height and 0 <= x < width else torch.zeros(maps.shape[:-2])


def literal_acmix(block, x):
    channels, height, width = x.shape
    heads, depth, reach = block.heads, channels // block.heads, block.window // 2
    pieces = block.project(x).view(3 * heads, depth, height, width)
    queries, keys, values = pieces.split(heads)
    mixed = torch.einsum("kp,pdhw->dkhw", block.mix.weight, pieces)
    result, pixels = torch.zeros_like(x), list(product(range(height), range(width)))
    for (i, j), head, d in product(pixels, range(heads), range(depth)):
        near = [(a, b) for a, b in pixels if abs(a - i) <= reach and abs(b - j) <= reach]
        shares = torch.stack([queries[head, :, i, j] @ keys[head, :, a, b] / depth**0.5 for a, b in near]).softmax(0)
        attended = sum(share * values[head, d, a, b] for share, (a, b) in zip(shares, near, strict=True))
        kernel = block.shift.weight[d * heads + head]
        convolved = sum(kernel[:, 1 + dy, 1 + dx] @ at(mixed[d], i + dy, j + dx) for dy, dx in AROUND)
        result[head * depth + d, i, j] += block.alpha * attended
        result[d * heads + head, i, j] += block.beta * convolved
    return result


def literal_carafe(block, x):
    channels, height, width = x.shape
    kernels, result = block.encode(block.compress(x)), torch.zeros(channels, 2 * height, 2 * width)
    for row, column in product(range(2 * height), range(2 * width)):
        i, j = row // 2, column // 2
        shares = kernels[:, i, j].view(2, 2, 9)[row % 2, column % 2].softmax(0)
        for share, (dy, dx) in zip(shares, AROUND, strict=True):
            result[:, row, column] += share * at(x, i + dy, j + dx)
    return block.project(result)


@pytest.mark.parametrize("size_hw", [(1, 1), (3, 6)])
@pytest.mark.parametrize(
    ("build", "literal"), [(lambda: ACmix(8, heads=2, window=3), literal_acmix), (lambda: Carafe(8), literal_carafe)]
)
def test_a_block_equals_its_literal_loop(build, literal, size_hw):
    block, batch = enliven(build()), torch.randn(2, 8, *size_hw)
    expected = torch.stack([literal(block, x) for x in batch])
    torch.testing.assert_close(block(batch), expected, atol=1e-5, rtol=1e-4)
    torch.testing.assert_close(block(batch.to(memory_format=torch.channels_last)), expected, atol=1e-5, rtol=1e-4)
