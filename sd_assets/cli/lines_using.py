"""`lines predict`, `lines explain` and `lines export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from sd_assets.cli.lines_options import Model, line_request, materialize
from sd_assets.cli.options import DEFAULT_DATA, FAILED, AsJson, Assignments, Data, Verbose, err, one_line_errors, out
from sd_assets.cli.running import register
from sd_resources.errors import InputError, PhotoError


@one_line_errors()
def predict(
    folders: Annotated[list[str], typer.Argument(metavar="FOLDER...", help="A folder of photos per flight.")],
    model: Model = None,
    name: Annotated[str | None, typer.Option(help="The flight's name, when the folder's will not do.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only N evenly spaced photos.")] = None,
    formats: Annotated[
        list[str] | None, typer.Option("--format", metavar="NAME", help="Also png, overlays, cvat, …; repeatable.")
    ] = None,
    assignments: Assignments = None,
    as_json: AsJson = False,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Find the wires and towers in each folder's photos. Only what has changed is computed."""
    from sd_assets.lines.assets import PREDICT_JOB
    from sd_assets.lines.workshop import Workshop

    asked = [f"exports.formats={','.join(formats)}"] if formats else []
    request = line_request(data, [*asked, *(assignments or [])], {"model": model}, sample)
    Workshop(request).require_model()
    flights = {
        each: materialize(request, PREDICT_JOB, verbose, flight=each) for each in register(request, folders, name)
    }
    if as_json:
        print(json.dumps({"flights": {flight: {"assets": assets} for flight, assets in flights.items()}}))
    for flight, assets in flights.items():
        masks, report = assets["line_masks"], assets["line_report"]
        if not as_json:
            out.print(
                f"{flight}: {masks['computed']} photos computed, {masks['reused']} reused. Report: {report['path']}"
            )
        for photo, why in report["failures"].items():
            err.print(f"Failed: {flight}: {photo}: {why}", style="red")
    if any(assets["line_report"]["failures"] for assets in flights.values()):
        raise typer.Exit(FAILED)


@one_line_errors()
def explain(
    files: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Photo files.")],
    model: Model = None,
    data: Data = DEFAULT_DATA,
) -> None:
    """Draw a Score-CAM heat map of each class: what the model's answer rests on."""
    from sd_assets.lines.explaining import explain_photos
    from sd_assets.lines.workshop import Workshop
    from sd_resources.files import write_atomically
    from sd_resources.flights.photos import inspect_photo

    shop, photos = Workshop(line_request(data, None, {"model": model})), []
    for file in files:
        try:
            photos.append(inspect_photo(file.name, str(file)))
        except PhotoError as error:
            raise InputError(f"{file}: {error}") from error
    for photo, picture in zip(photos, explain_photos(shop.require_model(), photos), strict=True):
        path = shop.folder / "heat_maps" / f"{Path(photo.name).stem}-{photo.digest[:6]}.jpg"
        write_atomically(path, picture)
        out.print(str(path))


@one_line_errors()
def export(
    model: Model = None,
    width: Annotated[int, typer.Option(min=64, max=2048, metavar="N", help="A multiple of 32.")] = 512,
    height: Annotated[int, typer.Option(min=64, max=2048, metavar="N", help="A multiple of 32.")] = 512,
    data: Data = DEFAULT_DATA,
) -> None:
    """Write a model as ONNX, after checking it against PyTorch under ONNX Runtime."""
    from sd_assets.lines.workshop import Workshop
    from sd_resources.files import write_atomically
    from sd_resources.settings.lines import STRIDE

    if width % STRIDE or height % STRIDE:
        raise InputError(f"--width and --height must be multiples of {STRIDE}.")
    shop = Workshop(line_request(data, None, {"model": model}))
    weights = shop.require_model()
    from sd_resources.models.lines.onnx_file import to_onnx

    content, difference = to_onnx(weights, (width, height))
    path = shop.folder / f"{weights.stem}-{width}x{height}.onnx"
    write_atomically(path, content)
    err.print(f"Under ONNX Runtime, no chance differs from PyTorch's by more than {difference:.1e}.")
    out.print(str(path))


COMMANDS = [predict, explain, export]
