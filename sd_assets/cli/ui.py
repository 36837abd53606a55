"""`ui`."""

from typing import Annotated

import typer

from sd_assets.cli.options import DEFAULT_DATA, Data, Verbose, err, make_request, one_line_errors, out

LOOPBACK = "127.0.0.1"


@one_line_errors()
def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 3000,
    host: Annotated[str, typer.Option(help="The address to listen on. The UI has no login.")] = LOOPBACK,
    verbose: Verbose = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Serve Dagster's UI until Ctrl-C."""
    from sd_assets.serving import serve

    folder = make_request(data).data
    serve(
        folder,
        host,
        port,
        verbose,
        err.print,
        lambda: out.print(f"The UI is at http://{host}:{port} (Ctrl-C stops it)"),
    )


COMMANDS = [ui]
