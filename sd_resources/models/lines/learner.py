"""A network that learns: one step, one validation, and all that must be saved to go on later."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from sd_resources.models.lines.card import Card
from sd_resources.models.lines.crops import Samples
from sd_resources.models.lines.networks import LineNetwork
from sd_resources.models.lines.scores import VOID, confusion, scores
from sd_resources.models.lines.tiles import CERTAIN, tiled_chances
from sd_resources.models.runtime import compute_dtype, device

VALIDATION_TILE = 512


def loss_of(log_chances: Tensor, coverage: Tensor) -> Tensor:
    """Cross-entropy plus the classes' Dice loss, of (B, 1 + classes, H, W) tensors. Void pixels count in neither."""
    entropy = -(coverage * log_chances).sum() / coverage.sum().clamp(min=1)
    chances, wanted = (log_chances.exp() * coverage.sum(1, keepdim=True))[:, 1:], coverage[:, 1:]
    dice = (2 * (chances * wanted).sum((0, 2, 3)) + 1) / ((chances + wanted).sum((0, 2, 3)) + 1)
    return entropy + 1 - dice.mean()


class Learner:
    def __init__(self, card: Card, precision: str) -> None:
        torch.manual_seed(card.training.seed)
        self._classes, self._dtype = card.classes, compute_dtype(precision)
        self.network = LineNetwork(card.network, len(card.classes), card.pretrained).to(device())
        decayed = [weight for weight in self.network.parameters() if weight.ndim > 1]
        others = [weight for weight in self.network.parameters() if weight.ndim <= 1]
        groups: list[dict[str, Any]] = [
            {"params": decayed, "weight_decay": card.training.weight_decay},
            {"params": others},
        ]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=0, fused=True)
        self._scaler = torch.GradScaler(device().type, enabled=self._dtype == torch.float16)

    @property
    def parts(self) -> dict[str, Any]:
        return {"network": self.network, "optimizer": self._optimizer, "scaler": self._scaler}

    def step(self, batch: np.ndarray, learning_rate: float) -> float:
        """The loss before the step."""
        self.network.train()
        for group in self._optimizer.param_groups:
            group["lr"] = learning_rate
        loss = loss_of(self._logits(batch[..., :3]).log_softmax(1), _coverage(batch).to(device()))
        self._optimizer.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.step(self._optimizer)
        self._scaler.update()
        return loss.item()

    @torch.no_grad()
    def validate(self, samples: Samples) -> tuple[float, float]:
        """The loss and the mean IoU, at the working size."""

        def predict(tile: np.ndarray) -> np.ndarray:
            return self._logits(tile[None]).softmax(1)[0].cpu().numpy()

        self.network.eval()
        losses, counts = [], []
        for sample in samples:
            chances = tiled_chances(sample[..., :3], VALIDATION_TILE, 1 + len(self._classes), predict)
            log_chances = torch.from_numpy(np.log(chances.clip(1) / np.float32(CERTAIN)))
            losses.append(loss_of(log_chances[None], _coverage(sample[None])).item())
            labelled = np.where(sample[..., 3:].sum(2) > 127, sample[..., 3:].argmax(2), VOID)
            counts.append(confusion(labelled, chances.argmax(0), len(self._classes)))
        mean = scores(np.sum(counts, 0), self._classes)["mean"]
        return float(np.mean(losses)), mean["iou"] if mean else 0.0

    def _logits(self, rgb: np.ndarray) -> Tensor:
        with torch.autocast(device().type, self._dtype, enabled=self._dtype != torch.float32):
            return self.network(torch.tensor(rgb, device=device())).float()


def _coverage(batch: np.ndarray) -> Tensor:
    return torch.tensor(batch[..., 3:]).permute(0, 3, 1, 2) / 255
