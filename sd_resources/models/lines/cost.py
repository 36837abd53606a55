"""What a network costs on one 512×512 picture."""

import time
from statistics import median

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from sd_resources.models.lines.finder import serve
from sd_resources.models.lines.networks import LineNetwork
from sd_resources.models.runtime import device

PICTURE = (1, 512, 512, 3)
TIMED_RUNS = 5


def size_of(name: str, classes: int) -> dict[str, float]:
    """Two FLOPs per multiply-add, in convolutions, matrix products and attention."""
    network = LineNetwork(name, classes).eval().requires_grad_(False).to("meta")
    with FlopCounterMode(display=False) as counter, sdpa_kernel(SDPBackend.MATH):
        network(torch.empty(PICTURE, device="meta"))
    parameters = sum(weight.numel() for weight in network.parameters())
    return {"parameters": parameters, "gflops": counter.get_total_flops() / 1e9}


def latency_of(name: str, classes: int, precision: str) -> dict[str, float | str]:
    """The median time from pixels to chances, as `predict` runs it, after a run to warm up."""
    network, rgb = serve(LineNetwork(name, classes), precision), torch.randint(256, PICTURE, dtype=torch.uint8)
    seconds = []
    for _ in range(1 + TIMED_RUNS):
        started = time.perf_counter()
        network(rgb)
        seconds.append(time.perf_counter() - started)
    return {"latency": median(seconds[1:]), "device": f"{device().type} {str(network.dtype).removeprefix('torch.')}"}
