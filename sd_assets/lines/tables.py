"""Scores and costs as tables of text."""

from typing import Any

from sd_assets.studies.tables import Table

HEADINGS = {"iou": "IoU", "dice": "Dice", "precision": "precision", "recall": "recall", "pixel_accuracy": "PA"}


def score_table(results: list[dict[str, Any]]) -> Table:
    """A row per model and class, and one for the mean of several classes."""
    rows = [
        [each["model"], str(each["photos"]), name, *(f"{scores[key]:.4f}" if scores else "-" for key in HEADINGS)]
        for each in results
        for name, scores in [*each["classes"].items(), *([("mean", each["mean"])] if len(each["classes"]) > 1 else [])]
    ]
    return [["model", "photos", "class", *HEADINGS.values()], *rows]


def cost_table(results: list[dict[str, Any]]) -> Table:
    rows = [
        [
            *(each.get("model", "-"), each["network"]),
            *(f"{each['parameters'] / 1e6:.3f}", f"{each['gflops']:.1f}", f"{each['latency']:.3f}", each["device"]),
        ]
        for each in results
    ]
    return [["model", "network", "parameters (M)", "GFLOPs", "seconds", "at 512×512 on"], *rows]
