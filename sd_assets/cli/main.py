"""The `towerseg` command."""

import typer

from sd_assets.cli import running

app = typer.Typer(
    help="A mask for every antenna and radio in a drone flight.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (running.demo, running.run):
    app.command()(command)
