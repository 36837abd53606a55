import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional as F

from sd_resources.models import kernels, runtime
from sd_resources.models.runtime import Network, compute_dtype, run_alone


def call_together(network, inputs):
    """Holds the networks' thread until every call is waiting."""
    is_held = threading.Event()

    def hold():
        is_held.set()
        while len(network._waiting) < len(inputs):
            time.sleep(0.001)

    with ThreadPoolExecutor(len(inputs) + 1) as pool:
        pool.submit(run_alone, hold)
        is_held.wait()
        return [pool.submit(network, values) for values in inputs]


def counting_network(room, batch_size):
    sizes = []

    def forward(module, values):
        sizes.append(len(values))
        if len(values) > room:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return (module(values),)

    network = Network(nn.Linear(4, 3), "fp32", forward)
    network.batch_size = batch_size
    return network, sizes


@pytest.mark.parametrize(("room", "batches"), [(8, [8]), (3, [8, 4, 2, 2, 2, 2])])
def test_waiting_calls_are_batched_and_the_batch_halves_until_it_fits(room, batches):
    network, sizes = counting_network(room, batch_size=8)
    inputs = list(torch.randn(8, 1, 4))
    for values, call in zip(inputs, call_together(network, inputs), strict=True):
        torch.testing.assert_close(call.result()[0], network.module(values.to(runtime.device())).cpu())
    assert sizes == batches


def test_only_calls_of_one_shape_share_a_batch_and_only_the_bad_call_fails():
    network, sizes = counting_network(room=8, batch_size=8)
    calls = call_together(network, [torch.ones(1, 4), torch.ones(1, 2, 4), torch.ones(1, 4), torch.ones(1, 5)])
    assert [call.exception() is None for call in calls] == [True, True, True, False]
    assert sorted(sizes) == [1, 1, 2]


def test_no_room_for_one_is_an_error():
    network, _ = counting_network(room=0, batch_size=8)
    calls = call_together(network, list(torch.ones(3, 1, 4)))
    assert all(isinstance(call.exception(), torch.OutOfMemoryError) for call in calls)


@pytest.mark.parametrize("precision", ["fp32", "reduced"])
def test_on_the_cpu_threads_do_not_change_a_single_bit(precision, monkeypatch):
    monkeypatch.setattr(runtime, "device", lambda: torch.device("cpu"))
    network = Network(nn.TransformerEncoderLayer(64, 2, batch_first=True), precision, lambda net, x: (net(x),))
    inputs = list(torch.randn(6, 1, 50, 64))
    for values, call in zip(inputs, call_together(network, inputs), strict=True):
        assert torch.equal(call.result()[0], network(values)[0])


@pytest.mark.parametrize(("has_instructions", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_a_processor_gets_bfloat16_only_if_it_has_the_instructions(has_instructions, dtype, monkeypatch):
    monkeypatch.setattr(runtime, "device", lambda: torch.device("cpu"))
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: has_instructions)
    assert (compute_dtype("reduced"), compute_dtype("fp32")) == (dtype, torch.float32)


def test_exact_parts_stay_in_float32():
    model = nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4))
    Network(model, "reduced", lambda net, values: (net(values),), exact=[model[1]])(torch.ones(1, 4))
    assert [layer.weight.dtype for layer in model] == [compute_dtype("reduced"), torch.float32]


@given(st.integers(1, 5), st.integers(1, 30), st.integers(1, 30), st.sampled_from([1, 50, 1000]))
@settings(derandomize=True, deadline=None, max_examples=40)
def test_attention_in_pieces_equals_torchs(heads, queries, keys, at_once):
    torch.manual_seed(0)
    inputs = torch.randn(heads, queries, 6), torch.randn(heads, keys, 6), torch.randn(heads, keys, 4)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "SCORES_AT_ONCE", at_once)
        torch.testing.assert_close(kernels.attention(*inputs, 0.3), F.scaled_dot_product_attention(*inputs, scale=0.3))


@pytest.mark.parametrize("options", [{}, {"scale": 0.1}, {"is_causal": True}, {"attn_mask": torch.eye(9) > 0}])
def test_rerouted_attention_keeps_its_options(options):
    inputs = torch.randn(3, 2, 2, 9, 8, generator=torch.Generator().manual_seed(0)).bfloat16()
    with kernels.ThroughOneDnn():
        rerouted = F.scaled_dot_product_attention(*inputs, **options)
    torch.testing.assert_close(rerouted, F.scaled_dot_product_attention(*inputs, **options), atol=0.03, rtol=0.03)
