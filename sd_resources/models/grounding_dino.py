"""Boxes for a text prompt from Grounding DINO."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn
from transformers import GroundingDinoForObjectDetection, GroundingDinoProcessor
from transformers.image_transforms import center_to_corners_format, get_size_with_aspect_ratio
from transformers.models.grounding_dino.modeling_grounding_dino import GroundingDinoMultiscaleDeformableAttention

from sd_resources.models.deformable import DeformableSampling
from sd_resources.models.fusion import FoldedFusion
from sd_resources.models.pretrained import load_model, load_processor
from sd_resources.models.prompts import PromptRules
from sd_resources.models.runtime import Network, device
from sd_resources.structures import Boxes, Size


class GroundingDino:
    def __init__(self, path: Path, precision: str) -> None:
        self._rules = PromptRules(path)
        self._processor = load_processor(GroundingDinoProcessor, path)
        model = load_model(GroundingDinoForObjectDetection, path)
        for layer in model.modules():
            if isinstance(layer, GroundingDinoMultiscaleDeformableAttention) and device().type == "cpu":
                layer.attn = DeformableSampling()
        core = model.model
        for layer in core.encoder.layers:
            layer.fusion_layer.attn = FoldedFusion(layer.fusion_layer.attn)
        fusions = [layer.fusion_layer.attn for layer in core.encoder.layers]
        # In 16 bits a box's edge moves in steps of dozens of pixels, so all that places or scores boxes is spared.
        choosing = [core.enc_output, core.encoder_output_bbox_embed, core.encoder_output_class_embed]
        self._network = Network(
            model, precision, _forward, [*fusions, *choosing, core.decoder, *model.bbox_embed, *model.class_embed]
        )

    def input_size(self, size_wh: Size) -> Size:
        size = self._processor.image_processor.size
        height, width = get_size_with_aspect_ratio(size_wh[::-1], size.shortest_edge, size.longest_edge)
        return width, height

    def detect(self, rgb: np.ndarray, size_wh: Size, prompt: str, floor: float) -> Boxes:
        text = self._processor.tokenizer(self._rules.prepare(prompt), return_tensors="pt")
        # Sized from the photo, because a reduced copy's own proportions can round differently.
        width, height = self.input_size(size_wh)
        pixels = self._processor.image_processor(
            rgb, size={"height": height, "width": width}, input_data_format="channels_last", return_tensors="pt"
        ).pixel_values
        xyxy, scores = (output[0].numpy() for output in self._network(pixels, text.input_ids))
        return Boxes(xyxy.clip(0, 1) * (size_wh * 2), scores)[scores > floor]


def _forward(model: nn.Module, pixels: Tensor, token_ids: Tensor) -> tuple[Tensor, Tensor]:
    outputs = model(pixel_values=pixels, input_ids=token_ids)
    return center_to_corners_format(outputs.pred_boxes), outputs.logits.amax(dim=-1).sigmoid()
