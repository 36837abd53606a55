"""Training within a budget of time or epochs. After a kill it goes on from its last validation."""

import io
import math
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import safetensors.torch
import torch

from sd_resources.errors import InputError
from sd_resources.files import write_atomically
from sd_resources.models.checkpoints import reading
from sd_resources.models.lines.card import Card, Round, best_round
from sd_resources.models.lines.crops import Samples, batch_at
from sd_resources.models.lines.learner import Learner
from sd_resources.settings.lines import TrainingSettings

ROUNDS = 12
LONGEST_ROUND_SECONDS = 300
LEARNING_PER_VALIDATING = 15


def learning_rate(recipe: TrainingSettings, done: float) -> float:
    """`done` is the share of the budget that is spent, so that the cosine ends with it on any machine."""
    if done < recipe.warmup:
        return recipe.learning_rate * max(done / recipe.warmup, 0.05)
    height = (1 + math.cos(math.pi * (done - recipe.warmup) / (1 - recipe.warmup))) / 2
    return recipe.final_learning_rate + (recipe.learning_rate - recipe.final_learning_rate) * height


class Training:
    def __init__(self, card: Card, training: Samples, validation: Samples, precision: str, checkpoint: Path) -> None:
        self._card, self._training, self._validation, self._checkpoint = card, training, validation, checkpoint
        self._learner, self._recipe = Learner(card, precision), card.training
        self._best: dict[str, torch.Tensor] = {}
        self.history: list[Round] = []
        if checkpoint.exists():
            self._restore()
        self._steps, seconds = (self.history[-1].steps, self.history[-1].seconds) if self.history else (0, 0)
        self._started, self._validating_seconds = time.monotonic() - seconds, 0.0

    @property
    def done(self) -> float:
        """The share of the budget that is spent."""
        by_time = self._seconds / (60 * self._recipe.minutes) if self._recipe.minutes else 0
        by_epochs = self._epochs / self._recipe.epochs if self._recipe.epochs else 0
        return min(max(by_time, by_epochs), 1)

    def run(self, on_step: Callable[[float], None], on_round: Callable[[list[Round]], None]) -> bytes:
        """The safetensors file of the weights that validated best."""
        finished = bool(self.history) and self.done == 1
        while not finished:
            loss = self._learn_for_a_round(on_step)
            finished = self.done == 1
            self._validate_and_save(loss)
            on_round(self.history)
        return safetensors.torch.save(self._best, self._card.model_copy(update={"history": self.history}).header())

    @property
    def _seconds(self) -> float:
        return time.monotonic() - self._started

    @property
    def _epochs(self) -> float:
        return self._steps * self._recipe.batch / len(self._training)

    def _learn_for_a_round(self, on_step: Callable[[float], None]) -> float:
        """With a time limit, validation is spaced so that it takes little of it. Without, it follows each epoch."""
        seconds = min(60 * self._recipe.minutes / ROUNDS, LONGEST_ROUND_SECONDS)
        until = self._seconds + max(seconds, LEARNING_PER_VALIDATING * self._validating_seconds)
        next_epoch, losses = int(self._epochs) + 1, []
        while True:
            batch = batch_at(self._steps, self._training, self._card)
            losses.append(self._learner.step(batch, learning_rate(self._recipe, self.done)))
            if not math.isfinite(losses[-1]):
                raise InputError("The loss is no longer a number. Lower lines.training.learning_rate.")
            self._steps += 1
            on_step(self.done)
            if self.done == 1 or (self._seconds >= until if seconds else self._epochs >= next_epoch):
                return fmean(losses)

    def _validate_and_save(self, loss: float) -> None:
        before = self._seconds
        validation_loss, iou = self._learner.validate(self._validation)
        self.history.append(
            Round(steps=self._steps, seconds=self._seconds, loss=loss, validation_loss=validation_loss, iou=iou)
        )
        if best_round(self.history) is self.history[-1]:
            weights = self._learner.network.state_dict()
            self._best = {name: weight.to("cpu", copy=True).contiguous() for name, weight in weights.items()}
        state: dict[str, Any] = {name: part.state_dict() for name, part in self._learner.parts.items()}
        file = io.BytesIO()
        torch.save(state | {"best": self._best, "history": [each.model_dump() for each in self.history]}, file)
        write_atomically(self._checkpoint, file.getvalue())
        self._validating_seconds = self._seconds - before

    def _restore(self) -> None:
        try:
            with reading(self._checkpoint):
                state = torch.load(self._checkpoint, "cpu", weights_only=True)
                for name, part in self._learner.parts.items():
                    if state[name]:  # Only a machine that trains in float16 has a scaler to restore.
                        part.load_state_dict(state[name])
                self._best, self.history = state["best"], [Round(**each) for each in state["history"]]
        except InputError as error:
            raise InputError(f"{self._checkpoint} is damaged. Delete it to train from the start.") from error
