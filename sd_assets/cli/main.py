"""The `towerseg` command."""

import typer

from sd_assets.cli import checking, cleaning, exporting, lines, running, status, studies, ui

app = typer.Typer(
    help="A mask for every antenna and radio in a drone flight.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in (running, ui, status, checking, exporting, studies, cleaning):
    for command in module.COMMANDS:
        app.command()(command)
app.add_typer(lines.app, name="lines")
