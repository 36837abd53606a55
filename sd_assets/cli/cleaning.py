"""`gc`."""

import json
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer
from rich.filesize import decimal

from sd_assets.cli.options import DEFAULT_DATA, AsJson, Data, one_line_errors, out

if TYPE_CHECKING:
    from sd_resources.store.garbage import Survey


@one_line_errors()
def gc(
    yes: Annotated[bool, typer.Option("--yes", help="Free it. Without this, nothing is removed.")] = False,
    as_json: AsJson = False,
    data: Data = DEFAULT_DATA,
) -> None:
    """Show what the store holds that nothing uses any more, and free it with --yes."""
    from sd_assets.graph.roots import find_roots
    from sd_assets.pipeline import STEPS
    from sd_resources.data_folder import DataFolder
    from sd_resources.store.format import check_format
    from sd_resources.store.garbage import Survey, collect, survey

    folder = DataFolder(data)
    roots = partial(find_roots, folder, list(STEPS.values()))
    found = (collect if yes else survey)(folder.store, roots) if check_format(folder.store_root) else Survey()
    if as_json:
        sizes = {f"{name}_bytes": sum(item.size for item in items) for name, items in vars(found).items()}
        print(json.dumps({"freed": yes, **sizes, "unused": Counter(item.kind for item in found.unused)}))
    else:
        _print_survey(found, yes)


def _print_survey(found: "Survey", freed: bool) -> None:
    kept, spared, unused = (sum(item.size for item in items) for items in (found.kept, found.spared, found.unused))
    for kind in sorted({item.kind for item in found.unused}):
        sizes = [item.size for item in found.unused if item.kind == kind]
        out.print(f"  {kind:<18}{len(sizes):>8}{decimal(sum(sizes)):>12}")
    if not found.unused:
        out.print(f"Nothing to free; {decimal(kept)} in use.")
    elif freed:
        out.print(f"Freed {decimal(unused)}; {decimal(kept)} in use.")
    else:
        out.print(f"Would free {decimal(unused)}; {decimal(kept)} in use. Add --yes to free it.")
    if found.spared:
        out.print(f"Spared {decimal(spared)} that was written since a run began that is still going.")


COMMANDS = [gc]
