"""Options and behaviour that commands share. Imports stay light, so that --help is quick."""

import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from sd_assets.wording import describe
from sd_resources.errors import InputError

if TYPE_CHECKING:
    from sd_assets.pipeline import Request

FAILED, WRONG_INPUT, INTERRUPTED = 1, 2, 130
TRACEBACK_VARIABLE = "TOWERSEG_TRACEBACK"

# Names come from users, so nothing printed is read as markup.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)

Data = Annotated[Path, typer.Option("--data", envvar="TOWERSEG_DATA", metavar="DIR", help="The data folder.")]
Preset = Annotated[str | None, typer.Option(metavar="NAME", help="open, paper or paper-sam3.")]
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A setting, for this call only.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Show Dagster's log.")]
DEFAULT_DATA = Path("data")


def make_request(
    data: Path, preset: str | None = None, assignments: list[str] | None = None, sample: int | None = None
) -> "Request":
    """Refuses a wrong setting before anything is written."""
    from sd_assets.pipeline import Request
    from sd_resources.data_folder import DataFolder
    from sd_resources.settings.loading import parse_assignments

    overrides = {**parse_assignments(assignments or []), **({"preset": preset} if preset else {})}
    request = Request(DataFolder(data), overrides, sample)
    request.settings_for("")
    return request


def exit_status(error: Exception) -> int:
    return WRONG_INPUT if isinstance(error, InputError) else FAILED


def print_error(error: Exception, prefix: str = "") -> None:
    if os.environ.get(TRACEBACK_VARIABLE):
        traceback.print_exception(error)
    err.print(f"Error: {prefix}{describe(error)}")


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (typer.Exit, typer.Abort, typer.BadParameter, BrokenPipeError):
        raise
    except KeyboardInterrupt:
        err.print("Interrupted. What was finished is kept; the same command goes on from there.")
        raise typer.Exit(INTERRUPTED) from None
    except Exception as error:
        print_error(error)
        raise typer.Exit(exit_status(error)) from error
