"""Progress and notices, on stderr."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich import progress as bars

from sd_assets.cli.options import err
from sd_assets.graph.flight_run import Progress

SECONDS_BETWEEN_LINES = 15


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(self.format(record))


@contextmanager
def show_progress(verbose: bool = False) -> Iterator[Progress]:
    """A bar with the time left on a terminal; elsewhere, a line now and then."""
    columns = (
        bars.TextColumn("{task.description:<17}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    display = bars.Progress(
        *columns, console=err, disable=not err.is_terminal, transient=True, speed_estimate_period=600
    )
    tasks: dict[str, bars.TaskID] = {}
    last_line = time.monotonic()

    def report(step: str, done: int, total: int) -> None:
        nonlocal last_line
        if not done:
            if step in tasks:
                display.remove_task(tasks[step])
            tasks[step] = display.add_task(step, total=total)
        display.update(tasks[step], completed=done)
        if display.disable and time.monotonic() - last_line > SECONDS_BETWEEN_LINES:
            left = next(task.time_remaining for task in display.tasks if task.id == tasks[step])
            err.print(f"{step} {done}/{total}" + (f", {timedelta(seconds=left)} left" if left else ""))
            last_line = time.monotonic()

    logger, notices = logging.getLogger("towerseg"), _Notices()
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    logger.addHandler(notices)
    try:
        with display:
            yield report
    finally:
        logger.removeHandler(notices)
