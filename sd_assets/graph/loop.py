"""For each photo: reuse or compute, report progress, record a failure and go on."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sd_resources.errors import InputError, PhotoError
from sd_resources.store.entries import Entry
from sd_resources.store.indexes import Index

logger = logging.getLogger("towerseg")

LOST = "each Dask worker that took it died, perhaps for lack of memory"


class Job(NamedTuple):
    """The work for one photo. Jobs with the same `identity` are copies, and are done once."""

    identity: str
    found: Entry | None
    compute: Callable[[], Entry]


class Outcome(NamedTuple):
    identity: str
    entry: Entry | None
    failure: str = ""


Runner = Callable[[Sequence[Callable[[], Outcome]]], Iterable[Outcome]]


def reuse_or_compute(jobs: Mapping[str, Job], runner: Runner, progress: Callable[[int, int], None]) -> Index:
    """`jobs` go by photo name. `runner` is called only if something is missing, and leaves out a task that it lost."""
    missing = {job.identity: job for job in jobs.values() if job.found is None}
    outcomes: dict[str, Outcome] = {}
    if missing:
        progress(0, len(missing))
        for outcome in runner([partial(_attempt, job) for job in missing.values()]):
            outcomes[outcome.identity] = outcome
            progress(len(outcomes), len(missing))

    index = Index(computed=sum(outcome.entry is not None for outcome in outcomes.values()))
    for name, job in jobs.items():
        outcome = outcomes.get(job.identity, Outcome(job.identity, job.found, LOST))
        if outcome.entry:
            index.entries[name] = outcome.entry
        else:
            index.failures[name] = outcome.failure
    index.reused = len(index.entries) - index.computed
    return index


def _attempt(job: Job) -> Outcome:
    try:
        return Outcome(job.identity, job.compute())
    except PhotoError as error:
        return Outcome(job.identity, None, str(error))
    except (InputError, OSError):
        # A missing model or a full disk would fail every other photo too.
        raise
    except Exception as error:
        logger.debug("A photo failed", exc_info=True)
        return Outcome(job.identity, None, f"{type(error).__name__}: {error}")
