"""`status`."""

import json

from rich.filesize import decimal

from sd_assets.cli.options import DEFAULT_DATA, AsJson, Data, make_request, one_line_errors, out

STYLES = {"current": "green", "outdated": "yellow", "failed": "red"}


@one_line_errors()
def status(as_json: AsJson = False, data: Data = DEFAULT_DATA) -> None:
    """Show which flights are current, outdated or failed, and the store's size."""
    from sd_assets.status import flight_status, store_bytes

    request = make_request(data)
    flights = {name: flight_status(request, name) for name in request.data.registry.names()}
    size = store_bytes(request.data.store_root)
    if as_json:
        print(json.dumps({"flights": {name: each._asdict() for name, each in flights.items()}, "store_bytes": size}))
        return
    for name, each in flights.items():
        out.print(f"{name:<{max(map(len, flights))}}  {each.state:<8}  {each.detail}", style=STYLES[each.state])
    if not flights:
        out.print("No flights yet. `towerseg run FOLDER` adds one.")
    out.print(f"Store: {decimal(size)} in {request.data.store_root}")


COMMANDS = [status]
