"""The studies' results as tables of text, for the terminal and the UI."""

from collections.abc import Sequence
from typing import Any

Table = list[list[str]]
"""The headings, then the rows."""

HEADLINES = {
    "masks": {
        "map": "mAP",
        "ap75": "AP75",
        "ap50": "AP50",
        "recall": "recall",
        "precision": "precision",
        "f1": "F1",
        "matched_iou": "matched IoU",
        "semantic_iou": "semantic IoU",
        "dice": "Dice",
    },
    "boxes": {
        "loose_ap": "loose AP",
        "box_ap50": "box AP50",
        "loose_recall": "loose recall",
        "loose_precision": "loose precision",
        "loose_f1": "loose F1",
    },
}


def ablation_table(result: dict[str, Any]) -> Table:
    named = ["method"] if any(row["method"] for row in result["rows"]) else []
    return _score_table(result["rows"], ["flight", "preset", "conditioning", "refinement", *named])


def threshold_table(result: dict[str, Any]) -> Table:
    rows = [[key, f"{result['current'][key]:g}", f"{value:g}"] for key, value in result["chosen"].items()]
    return [["setting", "current", "chosen"], *rows]


def before_and_after_table(result: dict[str, Any]) -> Table:
    rows = [
        {"set": part, "flights": ", ".join(result["split"][part]), "thresholds": name, **scores[when]}
        for part, scores in result["scores"].items()
        for when, name in (("before", "current"), ("after", "chosen"))
    ]
    return _score_table(rows, ["set", "flights", "photos", "thresholds"])


def as_text(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def as_markdown(table: Table) -> str:
    # Of what a flight's name may hold, only the underscore is markup.
    lines = ["| " + " | ".join(row).replace("_", r"\_") + " |" for row in table]
    return "\n".join([lines[0], "|" + "---|" * len(table[0]), *lines[1:]])


def _score_table(rows: Sequence[dict[str, Any]], names: list[str]) -> Table:
    """Each row shows only the scores that suit its labels, so that box scores never pass for mask scores."""
    bases = {row["basis"] for row in rows}
    columns = [(basis, key) for basis, keys in HEADLINES.items() if basis in bases for key in keys]

    def cell(row: dict[str, Any], basis: str, key: str) -> str:
        return f"{row[key]:.4f}" if row["basis"] == basis and row[key] is not None else "-"

    return [
        [*names, *(HEADLINES[basis][key] for basis, key in columns)],
        *([*(str(row[name]) for name in names), *(cell(row, *column) for column in columns)] for row in rows),
    ]
