"""Every kind of model in a small seeded configuration, saved as its library saves it."""

import math
import string
import warnings
from pathlib import Path

import torch
import transformers as hf

WORDS = ["small", "bright", "rectangles", "attached", "to", "tower", "antenna", "radio"]
VIT = {"hidden_size": 32, "num_attention_heads": 2}
DEPTH_NECK = {"neck_hidden_sizes": [8, 8, 16, 16], "fusion_hidden_size": 16}
SALIENCY_SIDE = 128


def save_tiny_models(folder):
    """Maps each kind to the path that its `weights` setting takes."""
    return {kind: save_tiny_model(kind, folder) for kind in [*BUILDERS, "transparent-background"]}


def save_tiny_model(kind, folder):
    path = Path(folder) / kind
    path.parent.mkdir(parents=True, exist_ok=True)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        if kind == "transparent-background":
            path = path.with_suffix(".pth")
            torch.save(tiny_inspyrenet().state_dict() | {"input_side": torch.tensor(SALIENCY_SIDE)}, path)
        else:
            for part in BUILDERS[kind]():
                part.save_pretrained(path)
    return path


@torch.no_grad()
def enliven(model):
    """Weights at which every layer matters. The libraries start many at zero, which would hide a wrong adapter."""
    for weight in model.parameters():
        if weight.ndim > 1:
            weight.normal_(std=weight[0].numel() ** -0.5)
        else:
            weight += 0.1 * torch.randn_like(weight)
    for layer in model.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.running_mean.normal_(std=0.1)
            layer.running_var.uniform_(0.8, 1.2)
    return model.eval()


def tiny_inspyrenet():
    from sd_resources.models.inspyrenet import InSPyReNet, SwinTransformer

    with warnings.catch_warnings(action="ignore"):
        backbone = SwinTransformer(embed_dim=8, depths=[2, 1, 1, 1], num_heads=[1, 2, 2, 4], window_size=12)
    model = enliven(InSPyReNet(backbone, [8, 8, 16, 32, 64], 8, [SALIENCY_SIDE] * 2, threshold=None))
    for stage in (model.attention0, model.attention1, model.attention2):
        stage.conv_value[0].conv.weight.data /= math.prod(stage.stage_size)  # Its input is a sum over the picture.
    return model


def save_layerless_dinov2(path):
    """For tests of the graph. One layer on 2,304 patches costs as much as all the other models together."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        for part in _dinov2(layers=0):
            part.save_pretrained(path)
    return path


def _dinov2(layers=1):
    config = hf.Dinov2Config(hidden_size=384, num_attention_heads=1, num_hidden_layers=layers, mlp_ratio=1)
    return enliven(hf.Dinov2Model(config)), hf.BitImageProcessor()


def _dpt():
    config = hf.DPTConfig(
        **VIT, **DEPTH_NECK, num_hidden_layers=4, intermediate_size=32, image_size=64, backbone_out_indices=[0, 1, 2, 3]
    )
    return _with_positive_depth(hf.DPTForDepthEstimation(config)), hf.DPTImageProcessor(size=64)


def _depth_anything():
    backbone = hf.Dinov2Config(**VIT, num_hidden_layers=4, out_indices=[1, 2, 3, 4], reshape_hidden_states=False)
    config = hf.DepthAnythingConfig(backbone_config=backbone, reassemble_hidden_size=32, **DEPTH_NECK)
    processor = hf.DPTImageProcessor(size=70, keep_aspect_ratio=True, ensure_multiple_of=14)
    return _with_positive_depth(hf.DepthAnythingForDepthEstimation(config)), processor


def _with_positive_depth(model):
    last = [layer for layer in enliven(model).head.modules() if isinstance(layer, torch.nn.Conv2d)][-1]
    last.weight.data.abs_()
    last.bias.data.abs_()
    return model


def _sam():
    config = hf.SamConfig(
        vision_config=VIT
        | {"num_hidden_layers": 2, "global_attn_indexes": [1], "window_size": 6}
        | {"image_size": 256, "output_channels": 32, "num_pos_feats": 16},
        prompt_encoder_config={"hidden_size": 32, "image_size": 256},
        mask_decoder_config=VIT | {"mlp_dim": 32, "iou_head_hidden_dim": 32},
    )
    model = enliven(hf.SamModel(config))
    model.shared_image_embedding.positional_embedding.data.normal_()
    scoring = model.mask_decoder.iou_prediction_head.proj_out
    scoring.weight.data *= 0.2
    scoring.bias.data.fill_(0.75)
    images = hf.SamImageProcessor(size={"longest_edge": 256}, pad_size={"height": 256, "width": 256})
    return model, hf.SamProcessor(images)


def _grounding_dino():
    # The model finds phrases by the ids that BERT's vocabulary gives these tokens.
    fixed = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1029: "?"}
    tokens = [fixed.get(index, f"[unused{index}]") for index in range(1030)] + WORDS
    config = hf.GroundingDinoConfig(
        backbone_config=hf.SwinConfig(embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, out_indices=[2, 3, 4]),
        text_config=hf.BertConfig(**VIT, vocab_size=len(tokens), num_hidden_layers=1, intermediate_size=32),
        d_model=32,
        num_queries=20,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        encoder_attention_heads=2,
        decoder_attention_heads=2,
    )
    model = enliven(hf.GroundingDinoForObjectDetection(config))
    model.model.decoder.layer_norm.weight.data *= 0.1  # Keeps scores away from 0 and 1.
    images = hf.GroundingDinoImageProcessor(size={"shortest_edge": 128, "longest_edge": 213})
    tokenizer = hf.BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})
    return model, hf.GroundingDinoProcessor(images, tokenizer)


def _sam3():
    letters = list(string.ascii_lowercase)
    ends = [f"{letter}</w>" for letter in letters]
    # Enough merges to make each word a few tokens, as the real vocabulary does.
    merges = sorted({(word[: size - 1], word[size - 1]) for word in WORDS for size in range(2, len(word))})
    tokens = dict.fromkeys([*letters, *ends, *map("".join, merges), "<|startoftext|>", "<|endoftext|>"])
    vocab = {token: index for index, token in enumerate(tokens)}
    block = VIT | {"intermediate_size": 32}
    backbone = {"model_type": "sam3_vit_model", "num_hidden_layers": 2, "global_attn_indexes": [1], "window_size": 4}
    config = hf.Sam3Config(
        vision_config={
            "backbone_config": block | backbone | {"image_size": 112, "pretrain_image_size": 56},
            "fpn_hidden_size": 32,
        },
        text_config=block | {"num_hidden_layers": 1, "vocab_size": len(vocab), "max_position_embeddings": 32},
        geometry_encoder_config=block | {"num_layers": 1},
        detr_encoder_config=block | {"num_layers": 1},
        detr_decoder_config=block | {"num_layers": 1, "num_queries": 12},
        mask_decoder_config=VIT,
    )
    images = hf.Sam3ImageProcessor(size={"height": 112, "width": 112})
    return enliven(hf.Sam3Model(config)), hf.Sam3Processor(images, hf.CLIPTokenizer(vocab=vocab, merges=merges))


BUILDERS = {
    "dinov2": _dinov2,
    "dpt": _dpt,
    "depth-anything": _depth_anything,
    "sam": _sam,
    "grounding-dino": _grounding_dino,
    "sam3": _sam3,
}
