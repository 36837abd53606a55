"""What a finished run says."""

from typing import Any

from sd_assets.cli.options import out
from sd_assets.graph.checks import Finding, findings_of
from sd_assets.wording import counted
from sd_resources.store.indexes import Index

MAX_NAMES = 10
STYLES = {"passed": "green", "skipped": "dim", "warning": "yellow", "failed": "red"}
MASK_SCORES = {
    "map": "mAP",
    "ap50": "AP50",
    "ap75": "AP75",
    "precision": "precision",
    "recall": "recall",
    "matched_iou": "matched IoU",
    "semantic_iou": "semantic IoU",
    "dice": "Dice",
}
BOX_SCORES = {"loose_ap": "loose AP", "box_ap50": "AP50", "loose_precision": "precision", "loose_recall": "recall"}


def failures_of(indexes: dict[str, Index]) -> dict[str, str]:
    return {name: why for index in reversed(indexes.values()) for name, why in index.failures.items()}


def as_json(indexes: dict[str, Index]) -> dict[str, Any]:
    return {
        "assets": {name: index.counts for name, index in indexes.items()},
        "metrics": indexes["evaluation"].notes["metrics"],
        "failed": failures_of(indexes),
        "checks": {name: finding.to_record() for name, finding in findings_of(indexes).items()},
    }


def print_summary(flight: str, indexes: dict[str, Index]) -> None:
    seconds = sum(index.seconds for index in indexes.values())
    photos, instances = len(indexes["masks"].entries), indexes["exports"].notes["instances"]
    out.print(
        f"{flight}: {counted(instances, 'component')} in {counted(photos, 'photo')}, {seconds:.1f} s", style="bold"
    )
    if skipped := indexes["photos"].notes["skipped"]:
        out.print("  Skipped " + ", ".join(f"{reason}: {count}" for reason, count in skipped.items()))
    failures = failures_of(indexes)
    for name in list(failures)[:MAX_NAMES]:
        out.print(f"  Failed: {name}: {failures[name]}", style="red")
    if len(failures) > MAX_NAMES:
        out.print(f"  {len(failures) - MAX_NAMES} more failed; metrics.json names them all.", style="red")
    for name, finding in findings_of(indexes).items():
        # The photos that failed have just been named.
        if not finding.ok and not (finding.photos and finding.photos.items() <= failures.items()):
            _print_finding(name, finding)
    out.print("  " + describe_scores(indexes["evaluation"].notes["metrics"]))
    out.print(f"  Open the report: {indexes['report'].notes['path']}", style="bold")
    out.print(f"  Masks and scores: {indexes['exports'].notes['folder']}")


def print_checks(flight: str, indexes: dict[str, Index]) -> None:
    out.print(flight, style="bold")
    for name, finding in findings_of(indexes).items():
        _print_finding(name, finding)
    out.print("  " + describe_scores(indexes["evaluation"].notes["metrics"]))


def _print_finding(name: str, finding: Finding) -> None:
    out.print(f"  {finding.status.capitalize() + ':':<8} {finding.message} ({name})", style=STYLES[finding.status])
    for line in [] if finding.ok else finding.photo_lines(MAX_NAMES):
        out.print(f"    {line}")


def describe_scores(metrics: dict[str, Any]) -> str:
    if not metrics.get("labelled"):
        return "No scores: no labelled components."
    on_masks = metrics["basis"] == "masks"
    basis = "Mask scores" if on_masks else "Box scores (the labels have no masks; IoU 0.3 but for AP50)"
    failed = f", {metrics['failed_photos']} failed and counted as missed" if metrics["failed_photos"] else ""
    scores = ", ".join(
        f"{label} {metrics[key]:.2f}" for key, label in (MASK_SCORES if on_masks else BOX_SCORES).items()
    )
    return f"{basis} on {counted(metrics['photos'], 'photo')}{failed}: {scores}"
