"""The baseline: the paper's recipe from its libraries' documented calls, in fp32, with full-frame masks.

It imports nothing of towerseg. Of SAM's three masks for a box, only the best is upsampled.
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import transformers as hf
from PIL import Image, ImageOps
from pycocotools import mask as coco_mask
from torchvision.ops import box_area
from transparent_background import Remover

from benchmarks.clock import Clock


class StockRecipe:
    """`settings` holds the prompt and the thresholds, under towerseg's names."""

    def __init__(self, weights: dict[str, Path], settings: dict[str, Any]) -> None:
        self.settings, self.remover = settings, Remover(ckpt=str(weights["saliency"]))
        self.device = self.remover.device
        self.depth_processor = hf.AutoImageProcessor.from_pretrained(weights["depth"])
        self.depth_model = hf.AutoModelForDepthEstimation.from_pretrained(weights["depth"]).to(self.device)
        self.detector_processor = hf.AutoProcessor.from_pretrained(weights["detector"])
        self.detector = hf.AutoModelForZeroShotObjectDetection.from_pretrained(weights["detector"]).to(self.device)
        self.sam_processor = hf.SamProcessor.from_pretrained(weights["segmenter"])
        self.sam = hf.SamModel.from_pretrained(weights["segmenter"]).to(self.device)

    @torch.inference_mode()
    def run(self, path: Path, given_boxes: np.ndarray, clock: Clock) -> None:
        with clock.stage("photo"):
            image = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
        with clock.stage("saliency"):
            saliency = np.asarray(self.remover.process(image, type="map").getchannel(0))
        with clock.stage("depth"):
            depth = self.depth(image)
        with clock.stage("prior"):
            prior = self.prior(saliency, depth)
        with clock.stage("detector"):
            rgb = np.asarray(image)
            self.detect(cv2.bitwise_and(rgb, rgb, mask=prior))
        with clock.stage("rules"):
            boxes = self.refine(torch.from_numpy(given_boxes), prior, depth)
        with clock.stage("segmenter"):
            inputs = self.sam_processor(image, input_boxes=[boxes.tolist()], return_tensors="pt")
            embedding = self.sam.get_image_embeddings(inputs.pixel_values.to(self.device))
        with clock.stage("masks"):
            clock.timings.masks += self.masks(inputs, embedding)
        clock.timings.priors.append(coco_mask.encode(np.asfortranarray(prior)))

    def depth(self, image: Image.Image) -> np.ndarray:
        outputs = self.depth_model(**self.depth_processor(image, return_tensors="pt").to(self.device))
        depth = cv2.resize(outputs.predicted_depth[0].cpu().numpy(), image.size, interpolation=cv2.INTER_LINEAR)
        return cv2.normalize(depth, depth, 0, 255, cv2.NORM_MINMAX)

    def prior(self, saliency: np.ndarray, depth: np.ndarray) -> np.ndarray:
        limits = self.settings["prior"]
        mask = ((saliency >= 255 * limits["saliency_threshold"]) | (depth >= limits["depth_threshold"])).view(np.uint8)
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
        return (labels == 1 + int(stats[1:, cv2.CC_STAT_AREA].argmax())).view(np.uint8)

    def detect(self, rgb: np.ndarray) -> dict[str, Any]:
        text = self.settings["detector"]["prompt"] + "."
        inputs = self.detector_processor(images=rgb, text=text, return_tensors="pt").to(self.device)
        return self.detector_processor.post_process_grounded_object_detection(
            self.detector(**inputs), inputs.input_ids, self.settings["refine"]["min_score"], 0.25, [rgb.shape[:2]]
        )[0]

    def refine(self, boxes: torch.Tensor, prior: np.ndarray, depth: np.ndarray) -> torch.Tensor:
        """`boxes` come best first."""
        limits, tower_wh = self.settings["refine"], torch.tensor(cv2.boundingRect(prior)[2:])
        boxes = boxes[(boxes[:, 2:] - boxes[:, :2] <= limits["max_size"] * tower_wh).all(dim=1)]
        sides = torch.minimum(boxes[:, None, 2:], boxes[:, 2:]) - torch.maximum(boxes[:, None, :2], boxes[:, :2])
        inside = sides.clamp(min=0).prod(dim=2) / box_area(boxes)[:, None]
        kept: list[int] = []
        for row in range(len(boxes)):
            if all(max(inside[row, other], inside[other, row]) <= limits["max_containment"] for other in kept):
                kept.append(row)
        depths = [depth[y0:y1, x0:x1].mean() for x0, y0, x1, y1 in boxes[kept].int().tolist()]
        return boxes[kept][torch.tensor(depths) >= limits["min_depth"]]

    def masks(self, inputs: Any, embedding: torch.Tensor) -> list[dict[str, Any]]:
        outputs = self.sam(image_embeddings=embedding, input_boxes=inputs.input_boxes.float().to(self.device))
        choices = outputs.iou_scores[0].argmax(dim=1)
        best = outputs.pred_masks[:, range(len(choices)), choices, None]
        [masks] = self.sam_processor.post_process_masks(best, inputs.original_sizes, inputs.reshaped_input_sizes)
        return [coco_mask.encode(np.asfortranarray(mask[0].cpu().numpy().view(np.uint8))) for mask in masks]
