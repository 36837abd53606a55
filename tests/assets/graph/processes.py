"""The real command line in processes of its own. They fork from one that has done the imports, which take seconds."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import contextmanager

from sd_assets.cli.main import app

CONTEXT = multiprocessing.get_context("forkserver")
CONTEXT.set_forkserver_preload([__name__, "tests.assets.graph.preloaded"])
PATIENCE_SECONDS = 180


@contextmanager
def started(function, *arguments):
    process = CONTEXT.Process(target=function, args=arguments)
    process.start()
    try:
        yield process
    finally:
        process.kill()
        process.join()


class Command:
    """`prepare` is called first, in the new process."""

    def __init__(self, log, *arguments, prepare=None):
        self.log = log
        self._running = started(_towerseg, log, list(map(str, arguments)), prepare)

    def __enter__(self):
        self.process = self._running.__enter__()
        return self

    def __exit__(self, *error):
        return self._running.__exit__(*error)

    def wait(self):
        """The exit status, which is minus the signal's number if one ended it."""
        self.process.join(PATIENCE_SECONDS)
        assert self.process.exitcode is not None, f"it hangs: {self.log.read_text()}"
        return self.process.exitcode


def signal_after_writes(count, number, delay=0.0, under=""):
    """Signals this process `delay` seconds after it begins its `count`th rename, however slow the machine."""
    renames = itertools.count(1)

    def watch(event, arguments):
        if event == "os.rename" and under in str(arguments[1]) and next(renames) == count:
            if delay:
                threading.Timer(delay, os.kill, (os.getpid(), number)).start()
            else:
                os.kill(os.getpid(), number)

    sys.addaudithook(watch)


def _towerseg(log, arguments, prepare):
    if prepare:
        prepare()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with log.open("w") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    app(arguments)
