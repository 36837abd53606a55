import errno

import pytest

from sd_assets.graph.loop import LOST, Job, reuse_or_compute
from sd_resources.compute import run_tasks
from sd_resources.errors import ModelError, PhotoError
from sd_resources.store.entries import Entry

ENTRY = Entry("stage", "key", "digest")


def failing(error):
    def compute():
        raise error

    return Job(repr(error), None, compute)


def loop(jobs, runner=run_tasks):
    progress = []
    return reuse_or_compute(jobs, runner, lambda *counts: progress.append(counts)), progress


@pytest.mark.parametrize("jobs", [{}, {"a": Job("a", ENTRY, None)}])
def test_with_nothing_missing_nothing_runs(jobs):
    index, progress = loop(jobs, runner=None)
    assert (index.computed, index.reused, progress) == (0, len(jobs), [])


def test_copies_are_computed_once():
    index, progress = loop({name: Job("same", None, lambda: ENTRY) for name in "ab"})
    assert (index.entries, index.computed, index.reused) == ({"a": ENTRY, "b": ENTRY}, 1, 1)
    assert progress == [(0, 1), (1, 1)]


def test_a_failure_is_recorded_and_the_rest_go_on():
    jobs = {"a": failing(PhotoError("cut short")), "b": Job("b", None, lambda: ENTRY), "c": failing(ValueError("odd"))}
    index, progress = loop(jobs)
    assert (index.entries, index.failures) == ({"b": ENTRY}, {"a": "cut short", "c": "ValueError: odd"})
    assert progress[-1] == (3, 3)


@pytest.mark.parametrize("error", [ModelError("gated"), OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_what_would_fail_every_photo_stops_the_step(error):
    with pytest.raises(type(error)):
        loop({"a": failing(error)})


def test_a_task_that_the_runner_loses_is_a_failure():
    index, _ = loop({name: Job(name, None, lambda: ENTRY) for name in "ab"}, lambda tasks: [tasks[0]()])
    assert (index.entries, index.failures) == ({"a": ENTRY}, {"b": LOST})
