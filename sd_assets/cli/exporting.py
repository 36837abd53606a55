"""`export`."""

from typing import Annotated, cast, get_args

import typer

from sd_assets.cli.options import DEFAULT_DATA, Data, err, one_line_errors, out
from sd_resources.errors import InputError

FORMAT_HELP = "cvat, coco-polygons, yolo, png, crops, csv or overlays. May be repeated."


@one_line_errors()
def export(
    flight: Annotated[str, typer.Argument(metavar="FLIGHT", help="The flight's name.")],
    names: Annotated[list[str], typer.Option("--format", metavar="NAME", help=FORMAT_HELP)],
    data: Data = DEFAULT_DATA,
) -> None:
    """Write the results of a flight's last run in another format. No model runs."""
    from sd_assets.delivery.exported import ExportedRun
    from sd_assets.delivery.format_folders import write_formats
    from sd_assets.delivery.publishing import Outbox
    from sd_resources.data_folder import DataFolder, locate
    from sd_resources.settings.schema import ExportFormat

    for name in names:
        if name not in get_args(ExportFormat):
            raise InputError(f"There is no format {name}. Choose from {', '.join(get_args(ExportFormat))}.")
    folder = DataFolder(data)
    known = folder.registry.get(flight)
    outbox = Outbox(folder.exports / known.name)
    with outbox.lock:
        last = ExportedRun(outbox.folder, locate(known.folder))
        write_formats(outbox, cast(list[ExportFormat], names), last.fingerprint, lambda: last.results)

    if sample := last.info["sample"]:
        err.print(f"The last run of {known.name} was limited by --sample {sample}.")
    if failed := last.info["failed"]:
        err.print(f"Photos that failed in the last run are left out: {len(failed)}. report.html names them.")
    for name in names:
        out.print(str(outbox.folder / name))


COMMANDS = [export]
