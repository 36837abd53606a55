"""Whatever stops a run, the next one keeps the finished photos and ends with an undisturbed run's exports."""

import random
import signal
from functools import partial

import pytest

from tests.assets.graph.processes import Command, signal_after_writes
from tests.snapshots import exported, marks, snapshot

KILLS_PER_FOLDER = 10


@pytest.fixture
def finish(start_run, undisturbed):
    def rerun(data):
        finished = marks(data)
        with start_run(data) as command:
            assert command.wait() == 0, command.log.read_text()
        assert finished.items() <= marks(data).items()
        assert exported(data) == exported(undisturbed)

    return rerun


@pytest.mark.parametrize("seed", range(2))
def test_sigkill_at_random_moments(new_data, start_run, finish, undisturbed, seed):
    data, chance, expected = new_data(), random.Random(seed), exported(undisturbed)
    for kills_left in range(KILLS_PER_FOLDER, 0, -1):
        finished = marks(data)
        writes_left = len(snapshot(undisturbed / "store")) - len(snapshot(data / "store"))
        count = chance.randint(1, max(min(writes_left, 2 * writes_left // (kills_left + 1)), 1))
        # Without a delay it dies inside a write of ours; with one, anywhere, such as in Dagster's database.
        delay = chance.choice([0, chance.uniform(0, 0.05)])
        with start_run(data, prepare=partial(signal_after_writes, count, signal.SIGKILL, delay)) as command:
            assert command.wait() == -signal.SIGKILL, command.log.read_text()
        assert finished.items() <= marks(data).items()
        assert exported(data).items() <= expected.items()
    finish(data)


def test_sigkill_while_exports_are_replaced(new_data, start_run, finish, undisturbed):
    data, expected = new_data(), exported(undisturbed)
    with start_run(data, "--set", "refine.min_score=1") as command:
        command.wait()
    old = exported(data)
    assert old != expected
    for count in (2, 3, 3, 3):
        with start_run(
            data, prepare=partial(signal_after_writes, count, signal.SIGKILL, under="/exports/orbit")
        ) as command:
            assert command.wait() == -signal.SIGKILL
        assert all(content in (old.get(name), expected.get(name)) for name, content in exported(data).items())
    finish(data)


def test_ctrl_c(new_data, start_run, finish):
    data = new_data()
    with start_run(data, prepare=partial(signal_after_writes, 2, signal.SIGINT, under="depth_maps")) as command:
        assert command.wait() == 130
    assert "Traceback" not in command.log.read_text()
    assert marks(data)
    assert not list(data.rglob("*.partial"))
    finish(data)


def test_two_runs_of_one_flight_at_once(new_data, start_run, undisturbed):
    data = new_data()
    with start_run(data) as first, start_run(data) as second:
        assert (first.wait(), second.wait()) == (0, 0), first.log.read_text() + second.log.read_text()
    assert exported(data) == exported(undisturbed)


def test_gc_beside_a_run(new_data, start_run, finish, undisturbed, tmp_path):
    data = new_data()
    with start_run(data) as command:
        while command.process.is_alive():
            with Command(tmp_path / "gc.log", "gc", "--yes", "--data", data) as gc:
                assert gc.wait() == 0, gc.log.read_text()
        assert command.wait() == 0, command.log.read_text()
    assert exported(data) == exported(undisturbed)
    assert len(marks(data)) == len(marks(undisturbed))
