"""`lines`: power lines and pylons."""

import typer

from sd_assets.cli import lines_training, lines_using

app = typer.Typer(
    help="Train a network on labelled photos of power lines and pylons, and use it.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
for module in (lines_training, lines_using):
    for command in module.COMMANDS:
        app.command()(command)
