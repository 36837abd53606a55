"""What every row is given, and how it gets a process of its own."""

import os
import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

# Taken before sd_resources.models is imported, which turns on huge pages. The baseline must not inherit that.
STOCK_ENVIRONMENT = dict(os.environ)


@dataclass(frozen=True)
class Bench:
    """`inputs` keeps photos and weights from one call to the next; `scratch` is removed. `smoke` makes all tiny."""

    inputs: Path
    scratch: Path
    photos: int = 1
    flight: Path | None = None
    smoke: bool = False

    def count(self, photos: int) -> int:
        """The size of a large flight."""
        return 2 + photos // 300 if self.smoke else photos


class MismatchError(Exception):
    """A figure would not mean what its row says."""


def apart(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result of a call in a new process, and that process's peak memory in GB."""
    with ProcessPoolExecutor(1, get_context("spawn"), _reset_environment, (STOCK_ENVIRONMENT,)) as pool:
        return pool.submit(function, *arguments).result(), pool.submit(_peak_gigabytes).result()


def _reset_environment(environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
