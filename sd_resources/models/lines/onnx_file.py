"""A trained model as ONNX, for a drone's own computer."""

import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from torch import nn

from sd_resources.models.lines.card import read_card
from sd_resources.models.lines.networks import load_network
from sd_resources.structures import Size

TOLERANCE = 1e-3


def to_onnx(path: Path, size_wh: Size) -> tuple[bytes, float]:
    """The file, and the largest difference between a chance under ONNX Runtime and under PyTorch.

    It takes `rgb`, (1, H, W, 3) float32 in 0..255, and gives `chances`, (1, 1 + classes, H, W).
    """
    card, network = read_card(path), nn.Sequential(load_network(path), nn.Softmax(1)).eval()
    # The check is on other pixels than the export saw, so that nothing may be frozen into the graph.
    traced, checked = 255 * torch.rand(2, 1, *size_wh[::-1], 3, generator=torch.Generator().manual_seed(0))
    with warnings.catch_warnings(action="ignore", category=FutureWarning), torch.no_grad():
        program = torch.onnx.export(network, (traced,), input_names=["rgb"], output_names=["chances"], verbose=False)
        expected = network(checked).numpy()
    assert program is not None
    program.model.metadata_props["towerseg"] = card.model_dump_json(include={"network", "classes", "scaling"})
    # The exporter notes the source file of every node, with this machine's paths.
    for node in program.model.graph:
        node.metadata_props.clear()
    content = program.model_proto.SerializeToString()
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    difference = float(np.abs(session.run(None, {"rgb": checked.numpy()})[0] - expected).max())
    if not difference <= TOLERANCE:
        raise RuntimeError(f"ONNX Runtime's chances differ from PyTorch's by {difference:.2g}, so nothing was written")
    return content, difference
