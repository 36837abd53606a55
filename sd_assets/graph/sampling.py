"""A few photos that stand for a flight."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def evenly_spaced(items: Sequence[T], count: int) -> list[T]:
    """At most `count` items, the first and the last among them."""
    return [items[row] for row in np.linspace(0, len(items) - 1, min(count, len(items))).round().astype(int)]
