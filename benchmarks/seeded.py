"""The paper's full-size architectures with seeded random weights, for where the real ones cannot be had."""

import math
import warnings
from pathlib import Path

import torch
import transformers as hf

from sd_resources.models.inspyrenet import MEAN, STD, InSPyReNet, SwinTransformer
from tests.tiny_models import BUILDERS, enliven


def save_seeded(role: str, path: Path) -> None:
    torch.manual_seed(0)
    partial = path.with_suffix(".partial")
    if role == "saliency":
        torch.save(_inspyrenet().state_dict(), partial)
    else:
        for part in {"depth": _depth_anything, "detector": _grounding_dino, "segmenter": _sam}[role]():
            part.save_pretrained(partial)
    partial.rename(path)


def _inspyrenet() -> torch.nn.Module:
    with warnings.catch_warnings(action="ignore"):
        backbone = SwinTransformer(embed_dim=128, depths=[2, 2, 18, 2], num_heads=[4, 8, 16, 32], window_size=12)
    model = enliven(InSPyReNet(backbone, [128, 128, 256, 512, 1024], 64, [1024, 1024], threshold=None))
    for stage in (model.attention0, model.attention1, model.attention2):
        for layers in (stage.conv_key, stage.conv_value):
            layers[0].conv.weight.data /= math.prod(stage.stage_size)  # Their input is a sum over the picture.
    return model


def _depth_anything() -> tuple:
    backbone = hf.Dinov2Config(
        hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        image_size=518,
        out_indices=[21, 22, 23, 24],
        reshape_hidden_states=False,
    )
    config = hf.DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=1024,
        neck_hidden_sizes=[256, 512, 1024, 1024],
        fusion_hidden_size=256,
    )
    model = hf.DepthAnythingForDepthEstimation(config)
    enliven(model.neck)
    enliven(model.head).conv3.weight.data.abs_()  # Depth is never negative.
    processor = hf.DPTImageProcessor(
        size=518, keep_aspect_ratio=True, ensure_multiple_of=14, image_mean=MEAN, image_std=STD
    )
    return model, processor


def _grounding_dino() -> tuple:
    """The library's default configuration is that of grounding-dino-tiny."""
    model = enliven(hf.GroundingDinoForObjectDetection(hf.GroundingDinoConfig()))
    model.model.decoder.layer_norm.weight.data *= 0.05  # Keeps scores away from 0 and 1.
    tokenizer = BUILDERS["grounding-dino"]()[1].tokenizer
    return model, hf.GroundingDinoProcessor(hf.GroundingDinoImageProcessor(), tokenizer)


def _sam() -> tuple:
    shape = {"hidden_size": 1280, "num_hidden_layers": 32, "num_attention_heads": 16, "mlp_dim": 5120}
    config = hf.SamConfig(vision_config=shape | {"global_attn_indexes": [7, 15, 23, 31]})
    return enliven(hf.SamModel(config)), hf.SamProcessor(hf.SamImageProcessor())
