"""What the `lines` commands share. Each option stands for a setting under [lines]."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sd_assets.cli.options import make_request

if TYPE_CHECKING:
    from sd_assets.pipeline import Request

Model = Annotated[
    str | None, typer.Option(metavar="NAME", help="A model in the data folder's models/, or a .safetensors file.")
]
Classes = Annotated[str | None, typer.Option(metavar="A,B", help="Default: whichever of cable and tower are labelled.")]
Split = Annotated[
    str | None, typer.Option(metavar="HOW", help="groups, photos, or a folder with train.txt, val.txt and test.txt.")
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="Of the split. Default: 0.")]


def line_request(
    data: Path, assignments: list[str] | None, options: dict[str, Any], sample: int | None = None
) -> "Request":
    """`options` go by their keys under [lines], and are None where they were not given. --set wins over them."""
    given = [f"lines.{key}={value}" for key, value in options.items() if value is not None]
    return make_request(data, None, [*given, *(assignments or [])], sample)


def dataset_options(source: str | None, classes: str | None, split: str | None, seed: int | None) -> dict[str, Any]:
    return {"dataset.source": source, "dataset.classes": classes, "dataset.split": split, "dataset.seed": seed}


def materialize(request: "Request", job: str, verbose: bool, **options: Any) -> dict[str, Any]:
    from sd_assets.cli.progress import show_progress
    from sd_assets.lines.launching import materialize_lines

    with show_progress(verbose) as progress:
        return materialize_lines(replace(request, progress=progress), job, verbose, **options)
