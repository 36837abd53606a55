"""Boxes and masks for a text prompt from SAM 3."""

from pathlib import Path

import numpy as np
from torch import Tensor, nn
from transformers import Sam3Model, Sam3Processor

from sd_resources.models.pretrained import load_model, load_processor
from sd_resources.models.prompts import PromptRules
from sd_resources.models.runtime import Network
from sd_resources.structures import Boxes, Size, SoftMask


class Sam3:
    def __init__(self, path: Path, precision: str) -> None:
        self._rules = PromptRules(path)
        self._processor = load_processor(Sam3Processor, path)
        model = load_model(Sam3Model, path)
        # In 16 bits a box's edge moves in steps of dozens of pixels, so all that places or scores boxes is spared.
        exact = [model.detr_decoder, model.detr_decoder.box_head, model.dot_product_scoring]
        self._network = Network(model, precision, _forward, exact)

    def input_size(self, size_wh: Size) -> Size:
        size = self._processor.image_processor.size
        return size.width, size.height

    def detect(self, rgb: np.ndarray, size_wh: Size, prompt: str, floor: float) -> Boxes:
        text = self._rules.prepare(prompt)
        inputs = self._processor(images=rgb, text=text, input_data_format="channels_last", return_tensors="pt")
        outputs = self._network(inputs.pixel_values, inputs.input_ids, inputs.attention_mask)
        xyxy, scores, logits = (output[0] for output in outputs)
        kept = scores > floor
        # The library upsamples probabilities, not logits, and cuts them at a half.
        maps = (logits[kept].sigmoid() - 0.5).half().numpy()
        masks = tuple(SoftMask.from_map(values, size_wh) for values in maps)
        return Boxes(xyxy[kept].numpy().clip(0, 1) * (size_wh * 2), scores[kept].numpy(), masks)


def _forward(model: nn.Module, pixels: Tensor, token_ids: Tensor, token_mask: Tensor) -> tuple[Tensor, ...]:
    outputs = model(pixel_values=pixels, input_ids=token_ids, attention_mask=token_mask)
    return outputs.pred_boxes, outputs.pred_logits.sigmoid() * outputs.presence_logits.sigmoid(), outputs.pred_masks
