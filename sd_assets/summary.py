"""The scores of all flights in one table."""

from pathlib import Path
from typing import Any

import dagster as dg

from sd_assets.evaluation.assets import evaluation, flight_evaluation
from sd_assets.evaluation.matching import Match
from sd_assets.evaluation.metrics import pool
from sd_assets.graph.flight_run import FlightRun
from sd_assets.pipeline import Request
from sd_assets.status import flight_status
from sd_assets.versions import code_version
from sd_resources.errors import InputError
from sd_resources.files import write_atomically

FILE_NAME = "summary.csv"
POOLED = "all flights"


def summary_rows(request: Request) -> list[dict[str, Any]]:
    """A row per flight. The last pools their photos, so it is no mean of the others."""
    names = request.data.registry.names()
    matches = {name: _matches(request.open(name)) for name in names}
    rows = [{"flight": name, "state": flight_status(request, name).state, **pool(matches[name])} for name in names]
    return [*rows, {"flight": POOLED, "state": "", **pool([match for each in matches.values() for match in each])}]


def _matches(run: FlightRun) -> list[Match]:
    try:
        run.index(evaluation)
        return list(flight_evaluation(run).value.matches.values())
    except InputError:
        return []


def _write_csv(rows: list[dict[str, Any]], path: Path) -> None:
    import pandas as pd

    write_atomically(path, pd.DataFrame(rows).to_csv(index=False, float_format="%.4f").encode("utf-8-sig"))


def build_summary(request: Request) -> dg.AssetsDefinition:
    @dg.asset(
        deps=[evaluation.name],
        group_name=evaluation.group,
        kinds={"python", "csv"},
        code_version=code_version(request, evaluation),
    )
    def summary() -> dg.MaterializeResult:
        """One row per flight with its scores, and one that pools the photos of all flights."""
        rows, path = summary_rows(request), request.data.root / FILE_NAME
        _write_csv(rows, path)
        shown = [
            {key: round(cell, 3) if isinstance(cell, float) else cell for key, cell in row.items()} for row in rows
        ]
        table = dg.MetadataValue.table(
            [dg.TableRecord(row) for row in shown], dg.TableSchema([dg.TableColumn(key) for key in rows[0]])
        )
        pooled = {key: cell for key, cell in rows[-1].items() if isinstance(cell, int | float)}
        return dg.MaterializeResult(metadata={"scores": table, "path": dg.MetadataValue.path(path), **pooled})

    return summary
