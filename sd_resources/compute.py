"""Where per-photo work runs: on threads here, or on a Dask cluster."""

import logging
import os
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from importlib.util import find_spec
from typing import TypeVar

from sd_resources.errors import InputError

logger = logging.getLogger("towerseg")

Result = TypeVar("Result")

# Several photos are under way at once, so that decoding and writing overlap the network.
THREADS = min(max(os.cpu_count() or 1, 2), 6)
CONNECT_SECONDS = 10
ADDRESS = re.compile(r"(\w+://)?([\w.-]+|\[[\da-fA-F:]+\]):\d+/?")


def run_tasks(tasks: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """The tasks' results, as they finish."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        for future in as_completed([pool.submit(task) for task in tasks]):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def check_address(scheduler: str) -> None:
    """A refused address is never repeated: it may hold a secret."""
    if scheduler and not ADDRESS.fullmatch(scheduler):
        raise InputError("deployment.scheduler must be an address such as tcp://HOST:8786, with no credentials in it.")


def run_on_cluster(
    tasks: Sequence[Callable[[], Result]], scheduler: str, check_worker: Callable[[], None]
) -> Iterator[Result]:
    """The tasks' results, as they finish. Dask moves a dead worker's tasks; one that keeps killing them is left out."""
    if find_spec("distributed") is None:
        raise InputError("deployment.scheduler needs the package distributed: run pip install 'towerseg[cluster]'")
    import distributed

    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Start it, or clear deployment.scheduler."
        ) from error
    with client:
        if not client.nthreads():
            logger.info("Waiting for a Dask worker to join %s", scheduler)
        futures = client.map(_checked, tasks, check=check_worker, pure=False)
        for future in distributed.as_completed(futures, loop=client.loop):
            try:
                with suppress(distributed.KilledWorker):
                    yield future.result()
            except distributed.client.FutureCancelledError as error:
                raise OSError(f"The Dask scheduler at {scheduler} was lost. Finished photos are kept.") from error
            future.release()


def _checked(task: Callable[[], Result], check: Callable[[], None]) -> Result:
    check()
    return task()
