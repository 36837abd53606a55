"""`ablate` and `tune`."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sd_assets.cli.options import (
    DEFAULT_DATA,
    FAILED,
    AsJson,
    Assignments,
    Data,
    Preset,
    Verbose,
    err,
    make_request,
    one_line_errors,
    out,
)
from sd_assets.cli.running import register
from sd_assets.studies import tables

if TYPE_CHECKING:
    from sd_assets.pipeline import Request

Flights = Annotated[
    list[str] | None,
    typer.Argument(metavar="[FLIGHT]...", help="Folders or known flights' names. Default: all that have labels."),
]
Labels = Annotated[str | None, typer.Option(metavar="PATH", help="Labels for the flights given; remembered.")]
Sample = Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N evenly spaced photos of each flight.")]


@one_line_errors()
def ablate(
    flights: Flights = None,
    presets: Annotated[
        list[str] | None, typer.Option("--preset", metavar="NAME", help="open, paper or paper-sam3; repeatable.")
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="[PRESET:]KEY=VALUE", help="A setting for this call, or for one of its presets."),
    ] = None,
    labels: Labels = None,
    sample: Sample = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Score every combination of conditioning and refinement: the paper's Tables 1 to 3."""
    scoped = [text for text in assignments or [] if ":" in text.partition("=")[0]]
    request = make_request(data, None, [text for text in assignments or [] if text not in scoped], sample)
    config = {"flights": _names(request, flights, labels), "presets": presets or [], "preset_settings": scoped}
    result = _materialize(request, "ablate", config, verbose)
    _finish(result, as_json, [tables.as_text(tables.ablation_table(result))])


@one_line_errors()
def tune(
    flights: Flights = None,
    validation: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A flight that chooses; repeatable. Default: the first third, by name."),
    ] = None,
    depth_values: Annotated[
        int, typer.Option(min=1, max=5, metavar="N", help="Depth-recovery values to try. Each reruns the detector.")
    ] = 5,
    write: Annotated[bool, typer.Option("--write", help="Put the chosen values in towerseg.toml.")] = False,
    preset: Preset = None,
    assignments: Assignments = None,
    labels: Labels = None,
    sample: Sample = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Choose the thresholds with the best F1 on validation photos, and score the test photos before and after."""
    from sd_assets.studies.adopting import adopt

    request = make_request(data, preset, assignments, sample)
    config = {"flights": _names(request, flights, labels), "validation": validation or [], "depth_values": depth_values}
    result = _materialize(request, "tune", config, verbose)
    if write:
        tuned = {flight for photos in result["split"].values() for flight in photos}
        adopt(request.data, result["preset"], result["chosen"], tuned)
    paragraphs = [
        tables.as_text(tables.threshold_table(result)),
        tables.as_text(tables.before_and_after_table(result)),
        f"Wrote the chosen values under [presets.{result['preset']}] in {request.data.settings_path}"
        if write
        else "towerseg.toml is unchanged. Add --write to keep the chosen values.",
    ]
    _finish(result | {"written": write}, as_json, paragraphs)


def _names(request: "Request", flights: list[str] | None, labels: str | None) -> list[str]:
    """Registers the folders. A text that is no folder, but could be a name, must be a known flight's."""
    from sd_resources.data_folder import locate
    from sd_resources.errors import InputError

    if labels and not flights:
        raise InputError("--labels needs the flight that they belong to.")
    folders = [text for text in flights or [] if "/" in text or locate(text).is_dir()]
    known = [request.data.registry.get(text) for text in flights or [] if text not in folders]
    names = [name for flight in known for name in register(request, [flight.folder], flight.name, labels)]
    return names + register(request, folders, None, labels)


def _materialize(request: "Request", name: str, config: dict[str, Any], verbose: bool) -> dict[str, Any]:
    from sd_assets.cli.progress import show_progress
    from sd_assets.launching import materialize_study

    with show_progress(verbose) as progress:
        return materialize_study(replace(request, progress=progress), name, config, verbose)


def _finish(result: dict[str, Any], as_json: bool, paragraphs: list[str]) -> None:
    if as_json:
        print(json.dumps(result))
    else:
        out.print("\n\n".join([*paragraphs, f"Results: {result['folder']}"]))
    for name, why in result["failed"].items():
        err.print(f"Failed, so its labels count as missed: {name}: {why}", style="red")
    if result["failed"]:
        raise typer.Exit(FAILED)


COMMANDS = [tune, ablate]
