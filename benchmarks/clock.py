"""One stopwatch for both sides: each stage's seconds, the part spent inside networks, and their precision."""

import gc
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

from benchmarks.timings import Timings

MATRIX_LAYERS = (nn.Linear, nn.Conv2d)


class Clock:
    """Make it once the models are loaded: it reads their weights, which the libraries only map into memory."""

    def __init__(self) -> None:
        for weight in gc.get_objects():
            if type(weight) is nn.Parameter and weight.is_cpu:
                weight.detach().sum()
        self.timings = Timings(f"{_device_name()}, {torch.get_num_threads()} threads")
        self._depth, self._entered, self._inside = 0, 0.0, 0.0
        self._dtypes: Counter[torch.dtype] = Counter()

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        """Networks may run on another thread, but only one at a time."""
        self._inside, self._dtypes, started = 0.0, Counter(), _now()
        with register_module_forward_pre_hook(self._enter), register_module_forward_hook(self._leave, always_call=True):
            yield
        self.timings.seconds[name] += _now() - started
        self.timings.in_networks[name] += self._inside
        for dtype, _ in self._dtypes.most_common(1):
            self.timings.precisions[name] = str(dtype).removeprefix("torch.")

    def _enter(self, module: nn.Module, inputs: Any) -> None:
        if not self._depth:
            self._entered = _now()
        self._depth += 1

    def _leave(self, module: nn.Module, inputs: Any, output: Any) -> None:
        self._depth -= 1
        if isinstance(module, MATRIX_LAYERS) and output is not None:
            self._dtypes[output.dtype] += output.numel()
        if not self._depth:
            self._inside += _now() - self._entered


def _now() -> float:
    if torch.accelerator.is_available():
        torch.accelerator.synchronize()
    return time.perf_counter()


def _device_name() -> str:
    if torch.cuda.is_available():
        return torch.cuda.get_device_name()
    return "Apple GPU" if torch.backends.mps.is_available() else f"CPU with {torch.backends.cpu.get_cpu_capability()}"
