"""The device, the precision, and the one thread on which every network runs."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.utils._pytree import tree_map_only

from sd_resources.models.kernels import quick_kernels

GPU_BATCH = 8

T = TypeVar("T")

# One thread keeps networks from competing for cores and memory, and keeps the libraries' per-thread caches warm.
_worker = ThreadPoolExecutor(1, "networks")


@cache
def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def compute_dtype(precision: str) -> torch.dtype:
    """What "fp32" or "reduced" means here. A processor that would only emulate bfloat16 stays with float32."""
    if precision == "fp32":
        return torch.float32
    if device().type == "cpu":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    has_bfloat16 = device().type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if has_bfloat16 else torch.float16


def run_alone(work: Callable[..., T], *arguments: Any) -> T:
    """Waits for the networks' thread, and calls `work` there without gradients."""

    def run() -> T:
        with torch.inference_mode(), quick_kernels(device()):
            return work(*arguments)

    return _worker.submit(run).result()


@dataclass(eq=False)
class _Call:
    inputs: tuple[Tensor, ...]
    outputs: Future[tuple[Tensor, ...]] = field(default_factory=Future)

    @property
    def shapes(self) -> list[torch.Size]:
        return [tensor.shape for tensor in self.inputs]


class Network:
    """A module on the device at a precision, which any thread may call.

    `forward(module, *inputs)` returns a tuple of tensors. Inputs and outputs lie on the CPU and have a first axis of
    length 1; outputs are float32. On a GPU, waiting calls of one shape run as a batch. On the CPU they do not, so that
    a result never depends on its neighbours. The module's `exact` parts always run in float32.
    """

    def __init__(
        self,
        module: nn.Module,
        precision: str,
        forward: Callable[..., tuple[Tensor, ...]],
        exact: Sequence[nn.Module] = (),
    ) -> None:
        self.dtype = compute_dtype(precision)
        if self.dtype != torch.float32:
            _reduce(module, self.dtype, exact)
        self.module = module.requires_grad_(False).eval().to(device())
        self.batch_size = 1 if device().type == "cpu" else GPU_BATCH
        self._forward = forward
        self._waiting: list[_Call] = []

    def __call__(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        call = _Call(inputs)
        self._waiting.append(call)
        run_alone(self._serve, call)
        return call.outputs.result()

    def _serve(self, call: _Call) -> None:
        while not call.outputs.done():
            alike = [other for other in self._waiting.copy() if other is not call and other.shapes == call.shapes]
            batch = [call, *alike][: self.batch_size]
            try:
                outputs = self._run(batch)
            except Exception as error:
                if len(batch) > 1 and "out of memory" in str(error):  # MPS raises a plain RuntimeError.
                    self.batch_size = len(batch) // 2
                    continue
                self._waiting.remove(call)
                raise
            for row, served in enumerate(batch):
                self._waiting.remove(served)
                served.outputs.set_result(tuple(output[row : row + 1] for output in outputs))

    def _run(self, batch: list[_Call]) -> list[Tensor]:
        inputs = [torch.cat(column).to(device()) for column in zip(*(call.inputs for call in batch), strict=True)]
        with torch.autocast(device().type, self.dtype, enabled=self.dtype != torch.float32):
            return [output.float().cpu() for output in self._forward(self.module, *inputs)]


def _reduce(module: nn.Module, dtype: torch.dtype, exact: Sequence[nn.Module]) -> None:
    """Casts once the weights that autocast would cast on every call. Norms and embeddings stay in float32."""
    for part in set(exact):
        part.forward = partial(_in_float32, part.forward)
    spared = {layer for part in exact for layer in part.modules()}
    for layer in module.modules():
        is_reduced = isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d) and layer not in spared
        for weight in layer.parameters(recurse=False):
            # Always a copy: one weight left in the mapped file would keep all of that file in memory.
            weight.data = weight.to(dtype if is_reduced else weight.dtype, copy=True)


def _in_float32(forward: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    args, kwargs = tree_map_only(Tensor, lambda x: x.float() if x.is_floating_point() else x, (args, kwargs))
    with torch.autocast(device().type, enabled=False):
        return forward(*args, **kwargs)
