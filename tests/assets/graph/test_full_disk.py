"""A real full disk: a small tmpfs that only this test's processes see."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.snapshots import exported, marks

MOUNT = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=32m tmpfs "$0" && echo mounted && exec cat']


def enter_namespaces(pid):
    for kind in ("user", "mnt"):
        if ctypes.CDLL(None).setns(os.open(f"/proc/{pid}/ns/{kind}", os.O_RDONLY), 0):
            raise OSError(f"cannot enter the {kind} namespace")


def enter_and_fill(pid, data, stage):
    """Takes all the free space just as the first file of `stage` is about to be written."""

    def watch(event, arguments):
        if event == "os.mkdir" and stage in str(arguments[0]) and not (data / "ballast").exists():
            with (data / "ballast").open("wb", buffering=0) as file:
                file.write(bytes(32 * 2**20))

    enter_namespaces(pid)
    sys.addaudithook(watch)


@pytest.fixture
def small_disk(tmp_path, undisturbed):
    """The process that holds the mount, the data folder as runs see it, and as the test does."""
    if shutil.which("unshare") is None:
        pytest.skip("needs Linux's unshare to mount a small disk")
    data = tmp_path / "disk"
    data.mkdir()
    with subprocess.Popen([*MOUNT, data], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no user mount a small disk")
        outside = Path(f"/proc/{holder.pid}/root{data}")
        shutil.copy(undisturbed / "towerseg.toml", outside)
        yield holder.pid, data, outside


def test_a_full_disk_loses_nothing(small_disk, start_run, undisturbed):
    pid, data, outside = small_disk
    for stage in ("entries/depth_maps", "entries/masks", ".towerseg/scratch"):
        finished = marks(outside)
        with start_run(data, prepare=partial(enter_and_fill, pid, data, stage)) as command:
            assert command.wait() == 1
        assert finished.items() < marks(outside).items()
        # A slow machine also reports its progress.
        [line] = [line for line in command.log.read_text().splitlines() if not re.match(r"\w+ \d/3", line)]
        assert line.startswith(f"Error: [Errno 28] No space left on device: '{data}")
        (outside / "ballast").unlink()
    with start_run(data, prepare=partial(enter_namespaces, pid)) as command:
        assert command.wait() == 0, command.log.read_text()
    assert exported(outside) == exported(undisturbed)
