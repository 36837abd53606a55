"""Whether a flight's results are current, told without Dagster and without reading a photo."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import Step
from sd_assets.wording import describe
from sd_resources.files import write_atomically
from sd_resources.store.indexes import load_index


def outdated_steps(run: FlightRun, steps: Sequence[Step]) -> list[Step]:
    """Those that are missing, were made from other inputs, or follow such a one. `steps` are in running order."""
    outdated: list[Step] = []
    for step in steps:
        index = None if any(dep in outdated for dep in step.deps) else load_index(run.index_path(step))
        if index is not None and index.made_from == run.inputs_of(step):
            run.indexes[step.name] = index
        else:
            outdated.append(step)
    return outdated


def last_made_otherwise(run: FlightRun, step: Step) -> bool:
    """Whether the step was last made with other settings, or on a sample."""
    path = run.index_path(step)
    return max(path.parent.glob("*.json"), key=lambda each: each.stat().st_mtime, default=path).name != path.name


@contextmanager
def noting_errors(run: FlightRun, step: Step) -> Iterator[None]:
    """Leaves the reason why the step failed, until it next succeeds."""
    path = _errors_folder(run) / f"{step.name}.txt"
    try:
        yield
    except Exception as error:
        with suppress(OSError):
            write_atomically(path, describe(error).encode(errors="replace"))
        raise
    path.unlink(missing_ok=True)


def noted_errors(run: FlightRun) -> dict[str, str]:
    """By the steps' names."""
    return {path.stem: path.read_text("utf-8") for path in sorted(_errors_folder(run).glob("*.txt"))}


def _errors_folder(run: FlightRun) -> Path:
    return run.data.dagster_home / "errors" / run.flight.name
