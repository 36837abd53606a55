"""Options and behaviour that commands share. Imports stay light, so that --help is quick."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from sd_resources.errors import InputError, PhotoError

if TYPE_CHECKING:
    from sd_assets.pipeline import Request

FAILED, WRONG_INPUT = 1, 2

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


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, PhotoError, OSError) as error:
        err.print(f"Error: {error}")
        raise typer.Exit(WRONG_INPUT if isinstance(error, InputError) else FAILED) from error
