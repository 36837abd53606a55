"""`python -m benchmarks [ROW...]`: the figures of docs/performance.md."""

import argparse
import sys
import traceback
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from benchmarks.bench import Bench

# By name, so that a row imports only what it needs.
ROWS = {
    "paper": "paper:paper",
    "reduced": "paper:reduced",
    "outside": "paper:outside",
    "open": "flights:open_preset",
    "store": "flights:store",
    "threshold": "flights:threshold",
    "evaluation": "flights:evaluation",
    "memory": "flights:memory",
    "paper-memory": "flights:paper_memory",
    "idle": "commands:idle",
    "startup": "commands:startup",
    "precision": "precision:precision",
}
ON_REQUEST = {"models": "models:models"}
INPUTS = Path(__file__).parents[1] / ".bench_cache"


def main(arguments: list[str]) -> int:
    """A row that fails is reported, and the others still run."""
    rows = ROWS | ON_REQUEST
    parser = argparse.ArgumentParser("python -m benchmarks", description="Measures speed and memory.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(rows)}; by default all but the last")
    parser.add_argument("--photos", type=int, default=1, help="how many photos the paper's models are timed on")
    parser.add_argument("--flight", type=Path, help="a labelled flight, for the row `precision`")
    parser.add_argument("--smoke", action="store_true", help="tiny models and photos, to see that the rows run")
    options = parser.parse_args(arguments)
    if unknown := [row for row in options.rows if row not in rows]:
        parser.error(f"there is no row {unknown[0]}; choose from {', '.join(rows)}")
    if options.photos < 1:
        parser.error("--photos must be 1 or more")

    failed = False
    INPUTS.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=INPUTS) as scratch:
        inputs = Path(scratch, "smoke") if options.smoke else INPUTS
        bench = Bench(inputs, Path(scratch), options.photos, options.flight, options.smoke)
        for name in options.rows or ROWS:
            try:
                row = resolve_name(f"benchmarks.{rows[name]}")
                print(f"\n[{name}] {row.__doc__}", flush=True)
                for line in row(bench):
                    print(line, flush=True)
            except Exception:
                traceback.print_exc()
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
