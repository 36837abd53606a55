"""Training batches. A batch depends only on the seed and its step, so a resumed training sees the same ones."""

from collections.abc import Sequence

import cv2
import numpy as np

from sd_resources.models.lines.card import TOWER, Card
from sd_resources.settings.lines import TrainingSettings

Samples = Sequence[np.ndarray]
"""Photos at the working size, (H, W, 4 + classes) uint8: RGB, then how much of a pixel the background and each class
cover, out of 255. What is missing from 255 is void."""

ON_AN_OBJECT = 0.6
TOWER_DEGREES, MAX_ZOOM = 15, 1.25
MAX_GAIN, MAX_TINT = 1.3, 0.06


def batch_at(step: int, samples: Samples, card: Card) -> np.ndarray:
    """(batch, crop, crop, channels) uint8. Towers stand upright, but wires run in any direction."""
    recipe, degrees, crops = card.training, TOWER_DEGREES if TOWER in card.classes else 180, []
    for number in range(step * recipe.batch, (step + 1) * recipe.batch):
        epoch, place = divmod(number, len(samples))
        sample = samples[np.random.default_rng([recipe.seed, epoch]).permutation(len(samples))[place]]
        crops.append(random_crop(sample, recipe, degrees, np.random.default_rng([recipe.seed, 1, number])))
    return np.stack(crops)


def random_crop(
    sample: np.ndarray, recipe: TrainingSettings, max_degrees: float, random: np.random.Generator
) -> np.ndarray:
    """Inside the photo as far as it can be. What lies outside is void."""
    side, size = recipe.crop, np.array(sample.shape[1::-1])
    reach = np.minimum(side, size) // 2
    centre = np.clip(_aim(sample, side, random), reach, size - reach)
    turn = np.eye(2)
    if recipe.augment:
        degrees, zoom = random.uniform(-max_degrees, max_degrees), MAX_ZOOM ** random.uniform(-1, 1)
        turn = cv2.getRotationMatrix2D((0, 0), degrees, zoom)[:, :2] * (random.choice([-1, 1]), 1)
    to_sample = np.column_stack([turn, centre - turn @ (side / 2, side / 2)])

    def warp(channels: np.ndarray, border: int) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(np.ascontiguousarray(channels), to_sample, (side, side), flags=flags, borderMode=border)

    rgb = warp(sample[..., :3], cv2.BORDER_REFLECT_101)
    if recipe.augment:
        gain = MAX_GAIN ** random.uniform(-1, 1) * (1 + random.uniform(-MAX_TINT, MAX_TINT, 3))
        rgb = (rgb * gain).clip(0, 255).astype(np.uint8)
    return np.dstack([rgb, *(warp(sample[..., each], cv2.BORDER_CONSTANT) for each in range(3, sample.shape[2]))])


def _aim(sample: np.ndarray, side: int, random: np.random.Generator) -> np.ndarray:
    """Often near an object, and each class as often as any other, since wires cover few pixels."""
    if random.random() < ON_AN_OBJECT:
        for channel in random.permutation(range(4, sample.shape[2])):
            if len(places := np.flatnonzero(sample[..., channel])):
                y, x = divmod(random.choice(places), sample.shape[1])
                return np.add((x, y), random.integers(-side // 3, side // 3, 2))
    return random.integers(sample.shape[1::-1])
