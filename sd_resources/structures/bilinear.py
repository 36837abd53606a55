"""Bilinear stretching as a sparse matrix, so that any window of a large map can be had without the rest."""

import numpy as np
from scipy.sparse import csr_array


def bilinear_weights(pixels: np.ndarray, cells: int, start: float, end: float) -> csr_array:
    """(len(pixels), cells) weights that sample, at the pixels' centres, a row of cells stretched over start..end."""
    position = np.clip((pixels + 0.5 - start) * cells / (end - start) - 0.5, 0, cells - 1)
    left = position.astype(np.int64)
    share = (position - left).astype(np.float32)
    weights = np.stack([1 - share, share], axis=1).ravel()
    neighbours = np.stack([left, np.minimum(left + 1, cells - 1)], axis=1).ravel()
    return csr_array((weights, neighbours, np.arange(len(pixels) + 1) * 2), shape=(len(pixels), cells))
