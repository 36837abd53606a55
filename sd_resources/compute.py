"""Where per-photo work runs."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

Result = TypeVar("Result")

# Several photos are under way at once, so that decoding and writing overlap the network.
THREADS = min(max(os.cpu_count() or 1, 2), 6)


def run_tasks(tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """The tasks' results, as they finish."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        for future in as_completed([pool.submit(task) for task in tasks]):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)
