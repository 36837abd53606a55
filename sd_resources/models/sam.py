"""Segment Anything: an embedding per picture, then masks for boxes or points."""

import math
import threading
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torchvision.transforms.v2.functional import resize
from transformers import SamConfig, SamImageProcessor, SamModel

from sd_resources.models.pretrained import load_model, load_processor
from sd_resources.models.runtime import Network, compute_dtype, device, run_alone
from sd_resources.models.sam_decoder import SamDecoder
from sd_resources.models.sam_encoder import SamEncoder
from sd_resources.structures import Boxes, Size, SoftMask

PIXELS_PER_LOGIT = 4
PIXELS_PER_CELL = 16
POINTS_AT_ONCE = {"cpu": 4, "cuda": 64, "mps": 32}
SMALLEST_PIECE = 0.1  # Of a proposal's largest piece.


class Sam:
    """The encoder is loaded when it is first needed, which it never is while embeddings come from the cache."""

    def __init__(self, path: Path, precision: str) -> None:
        self._path, self._precision = path, precision
        self._processor = SamImageProcessor() if path.is_file() else load_processor(SamImageProcessor, path)
        self._decoder = _load_decoder(path).requires_grad_(False).eval().to(device())
        self._encoder: Network | None = None
        self._loading = threading.Lock()

    def input_size(self, size_wh: Size) -> Size:
        scale = self._processor.size.longest_edge / max(size_wh)
        return max(int(size_wh[0] * scale + 0.5), 1), max(int(size_wh[1] * scale + 0.5), 1)

    def encoder(self) -> Network:
        with self._loading:
            if self._encoder is None:
                self._encoder = Network(_load_encoder(self._path), self._precision, lambda net, pixels: (net(pixels),))
        return self._encoder

    def embed(self, rgb: np.ndarray, size_wh: Size) -> np.ndarray:
        # A reduced copy's own proportions can round to another size than the one that prompts are scaled to.
        width, height = self.input_size(size_wh)
        pixels = torch.tensor(np.ascontiguousarray(rgb)).permute(2, 0, 1)
        pixels = resize(pixels, [height, width], antialias=True)
        inputs = self._processor(pixels, do_resize=False, input_data_format="channels_first", return_tensors="pt")
        return self.encoder()(inputs.pixel_values)[0][0].half().contiguous().numpy()

    def segment_boxes(self, embedding: np.ndarray, size_wh: Size, xyxy: np.ndarray) -> list[SoftMask]:
        if not len(xyxy):
            return []
        # One at a time, because a batch's size can change the last bits of its results.
        logits, scores = run_alone(self._decode, embedding, size_wh, xyxy, 1, torch.float32)
        width, height = self.input_size(size_wh)
        masks = []
        for best in logits[np.arange(len(logits)), scores.argmax(axis=1)]:
            fine = cv2.resize(best, None, fx=PIXELS_PER_LOGIT, fy=PIXELS_PER_LOGIT, interpolation=cv2.INTER_LINEAR)
            masks.append(SoftMask.from_map(fine[:height, :width], size_wh))
        return masks

    def propose(self, embedding: np.ndarray, size_wh: Size, xy: np.ndarray) -> Boxes:
        if not len(xy):
            return Boxes.empty()
        batch_size, dtype = POINTS_AT_ONCE[device().type], compute_dtype(self._precision)
        logits, scores = run_alone(self._decode, embedding, size_wh, xy, batch_size, dtype)
        width, height = (side / PIXELS_PER_LOGIT for side in self.input_size(size_wh))
        columns, rows = math.ceil(width), math.ceil(height)
        covered_wh = size_wh[0] * columns / width, size_wh[1] * rows / height
        masks = tuple(
            _proposal(values, covered_wh) for of_point in logits[:, :, :rows, :columns] for values in of_point
        )
        return Boxes(np.minimum([mask.xyxy for mask in masks], size_wh * 2), scores.ravel(), masks)

    def _decode(
        self, embedding: np.ndarray, size_wh: Size, prompts: np.ndarray, batch_size: int, dtype: torch.dtype
    ) -> tuple[np.ndarray, np.ndarray]:
        """(N, 3, h, w) logits that reach just past the picture into the padding, and (N, 3) predicted IoUs."""
        width, height = self.input_size(size_wh)
        scale = np.tile(np.divide((width, height), size_wh), prompts.shape[1] // 2)
        reach = PIXELS_PER_LOGIT // 2  # Upsampling the picture's last pixels reads the next logit.
        cells_hw = math.ceil((height + reach) / PIXELS_PER_CELL), math.ceil((width + reach) / PIXELS_PER_CELL)
        batches = self._decoder(_on_device(embedding), _on_device(prompts * scale), cells_hw, batch_size, dtype)
        logits, scores = (torch.cat(column).float().cpu().numpy() for column in zip(*batches, strict=True))
        return logits, scores


def _on_device(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array.astype(np.float32)).to(device())


def without_islands(logits: np.ndarray) -> np.ndarray:
    """The map with its stray pieces, which would stretch its box, turned negative."""
    count, pieces = cv2.connectedComponents((logits > 0).view(np.uint8))
    if count <= 2:
        return logits
    areas = np.bincount(pieces[pieces > 0])
    is_stray = (areas > 0) & (areas < SMALLEST_PIECE * areas.max())
    return np.where(is_stray.take(pieces), -logits, logits)


def _proposal(logits: np.ndarray, size_wh: tuple[float, float]) -> SoftMask:
    mask = SoftMask.from_map(without_islands(logits), size_wh)
    return SoftMask(mask.values.astype(np.float16), mask.frame)


def _load_encoder(path: Path) -> SamEncoder:
    if path.is_file():
        from sd_resources.models.sam_meta import load_encoder

        return load_encoder(path)
    encoder = load_model(SamModel, path).vision_encoder
    return SamEncoder(encoder.patch_embed, encoder.pos_embed, encoder.layers, encoder.neck)


def _load_decoder(path: Path) -> nn.Module:
    if path.is_file():
        from sd_resources.models.sam_meta import load_decoder

        return load_decoder(path)
    config = load_processor(SamConfig, path)
    config.vision_config.num_hidden_layers = 0
    return SamDecoder(load_model(SamModel, path, config=config))
