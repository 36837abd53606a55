"""The same sums as torch's own operations, by routes that are quicker on the CPU."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import product
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

SCORES_AT_ONCE = 2**21

Layer = Any
"""A library's module whose parts are read by name, which `nn.Module`'s annotations do not allow."""


def attention(query: Tensor, key: Tensor, value: Tensor, scale: float = 1.0) -> Tensor:
    """Attention of (heads, tokens, C) tensors, in pieces whose scores stay in the processor's cache."""
    if query.is_cuda:
        return F.scaled_dot_product_attention(query[None], key[None], value[None], scale=scale)[0]
    query, key, value = (query if scale == 1 else query * scale).contiguous(), key.contiguous(), value.contiguous()
    attended = value.new_empty(*query.shape[:2], value.shape[2])
    for heads, rows in pieces(query, key):
        torch.bmm(torch.bmm(query[heads, rows], key[heads].mT).softmax(-1), value[heads], out=attended[heads, rows])
    return attended


def pieces(query: Tensor, key: Tensor) -> Iterator[tuple[slice, slice]]:
    """Heads and queries that have `SCORES_AT_ONCE` scores at most: several whole heads, or a part of one."""
    rows = max(SCORES_AT_ONCE // key.shape[1], 1)
    heads = max(rows // query.shape[1], 1)
    for head, row in product(range(0, len(query), heads), range(0, query.shape[1], rows)):
        yield slice(head, head + heads), slice(row, row + rows)


def quick_kernels(device: torch.device) -> AbstractContextManager:
    """Sends a library's linear layers and attention through oneDNN, where torch would choose MKL.

    On AMD's processors MKL leaves AVX-512 unused. Intel's with AMX have better kernels of their own.
    """
    has_avx512 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() == "AVX512"
    return ThroughOneDnn() if has_avx512 and not torch.cpu._is_amx_tile_supported() else nullcontext()


class ThroughOneDnn(TorchFunctionMode):
    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        return _REPLACEMENTS.get(func, func)(*args, **kwargs or {})


def _linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if weight.dtype != torch.float32 or torch.is_autocast_enabled("cpu") or not input.numel():
        return F.linear(input.contiguous(), weight, bias)  # With gaps in its input, torch copies the weights per row.
    return torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")


def _attention(query: Tensor, key: Tensor, value: Tensor, *rest: Any, **options: Any) -> Tensor:
    extras = [*rest, *(option for name, option in options.items() if name != "scale")]
    is_plain = not any(isinstance(extra, Tensor) or extra for extra in extras)
    if not is_plain or value.dtype != torch.bfloat16 or query.shape[:-2] != key.shape[:-2]:
        return F.scaled_dot_product_attention(query, key, value, *rest, **options)
    queries, keys, values = (x.to(value.dtype).flatten(0, -3) for x in (query, key, value))
    scale = options.get("scale") or query.shape[-1] ** -0.5
    return attention(queries, keys, values, scale).unflatten(0, query.shape[:-2])


_REPLACEMENTS: dict[Callable, Callable] = {F.linear: _linear, F.scaled_dot_product_attention: _attention}
