"""Which photos deserve a look first."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

Row = dict[str, Any]

DOUBTS = ("failed", "no_tower", "nothing_found", "disagrees", "few", "weak")
"""The gravest first."""
NEIGHBOURS = 3
NEAR_THE_CUT = 0.1


def doubtful_first(rows: Sequence[Row], min_score: float) -> list[Row]:
    """`rows` come in the order of the flight. Each gains its `number` in that order, and its `doubt` or None."""
    counts = [len(row["scores"]) for row in rows]
    judged = []
    for number, row in enumerate(rows):
        around = counts[max(number - NEIGHBOURS, 0) : number + NEIGHBOURS + 1]
        judged.append(row | {"number": number, "doubt": _doubt(row, median(around), min_score)})
    return sorted(judged, key=_urgency)


def _doubt(row: Row, usual_count: float, min_score: float) -> str | None:
    scores, labels = row["scores"], row.get("labels")
    if "failure" in row:
        return "failed"
    if not row["has_tower"]:
        return "no_tower"
    if not scores:
        return "nothing_found"
    if labels:
        return "disagrees" if _errors(row) > labels["hits"] else None
    if len(scores) < usual_count / 2:
        return "few"
    return "weak" if median(scores) < min_score + NEAR_THE_CUT else None


def _errors(row: Row) -> int:
    return row["labels"]["misses"] + row["labels"]["false_alarms"] if "labels" in row else 0


def _urgency(row: Row) -> tuple[int, int, float]:
    return (*DOUBTS, None).index(row["doubt"]), -_errors(row), fmean(row["scores"] or [0])
