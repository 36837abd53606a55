"""A real Dask cluster on loopback: a scheduler here, and workers in processes of their own."""

import asyncio
import os
import signal
import socket
from contextlib import ExitStack
from functools import partial

import pytest
from distributed import Client, LocalCluster, Worker

from sd_resources import compute
from sd_resources.errors import InputError
from sd_resources.models import registry
from tests.assets.graph.processes import signal_after_writes, started
from tests.snapshots import exported

LOOPBACK = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}


def work(address, prepare):
    async def serve():
        async with Worker(address, nthreads=1, memory_limit=0, **LOOPBACK) as worker:
            await worker.finished()

    if prepare:
        prepare()
    asyncio.run(serve())


def loaded_models():
    return sorted(map(id, registry._loaded.values()))


def forbid_models():
    registry.load = registry.fetch = None


@pytest.fixture
def cluster():
    """Starts a worker for each `prepare`, which it calls first. Gives a client, and the workers' processes."""
    with ExitStack() as stack:
        local = stack.enter_context(LocalCluster(n_workers=0, scheduler_kwargs={"allowed_failures": 1}, **LOOPBACK))
        client = stack.enter_context(Client(local, set_as_default=False))

        def start(*prepares):
            workers = [stack.enter_context(started(work, local.scheduler_address, each)) for each in prepares]
            client.wait_for_workers(len(workers), timeout=120)
            return client, workers

        yield start


def test_two_workers_give_the_serial_results_and_keep_their_models(cluster, new_data, start_run, undisturbed):
    client, _ = cluster(None, None)
    models = []
    for data in (new_data(scheduler=client.scheduler.address) for _ in range(2)):
        with start_run(data) as command:
            assert command.wait() == 0, command.log.read_text()
        assert exported(data) == exported(undisturbed)
        models.append(client.run(loaded_models))
    assert len(models[0]) == 2
    assert all(first and set(first) <= set(models[1][worker]) for worker, first in models[0].items())


def test_a_worker_that_is_killed_while_writing_changes_nothing(cluster, new_data, start_run, undisturbed):
    client, (doomed, _) = cluster(partial(signal_after_writes, 2, signal.SIGKILL, under="entries"), None)
    data = new_data(scheduler=client.scheduler.address)
    with start_run(data, prepare=forbid_models) as command:
        assert command.wait() == 0, command.log.read_text()
    assert doomed.exitcode == -signal.SIGKILL
    assert exported(data) == exported(undisturbed)


def test_a_task_that_kills_each_worker_is_left_out(cluster):
    client, _ = cluster(None, None, None)
    tasks = [partial(os._exit, 1)]
    assert list(compute.run_on_cluster(tasks, client.scheduler.address, os.getpid)) == []
    assert list(compute.run_on_cluster([partial(abs, -1)], client.scheduler.address, os.getpid)) == [1]


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(compute, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused, pytest.raises(InputError, match="No Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        list(compute.run_on_cluster([], "tcp://{}:{}".format(*unused.getsockname()), os.getpid))
