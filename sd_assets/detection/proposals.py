"""SAM as a detector: point prompts spread over the prior."""

import numpy as np

from sd_assets.conditioning.priors import Prior
from sd_resources.models.roles import Segmenter
from sd_resources.structures import Boxes, View


def propose(segmenter: Segmenter, embedding: np.ndarray, view: View, prior: Prior | None, points: int) -> Boxes:
    inside = prior.coverage(view, (64, 64)) > 0.5 if prior else np.ones((64, 64), bool)
    cells = np.argwhere(inside)[:, ::-1]
    cells = cells[:: len(cells) // points + 1]
    return segmenter.propose(embedding, view.size_wh, (cells + 0.5) / 64 * view.size_wh)
