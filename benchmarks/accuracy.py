"""The tables of docs/accuracy.md: python -m benchmarks.accuracy [FLIGHT...] [--no-tower FOLDER] [--data DIR]."""

import argparse
import json
import shutil
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from upath import UPath

from sd_assets.evaluation.assets import evaluation, flight_evaluation
from sd_assets.evaluation.metrics import pool
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.sampling import evenly_spaced
from sd_assets.intake.registration import identify
from sd_assets.segmentation.assets import masks
from sd_resources.data_folder import DataFolder
from sd_resources.flights.sample import write_flight
from sd_resources.settings.loading import parse_assignments, resolve_settings

EVERY_SCORE = "refine.min_score=0"
DISTANT_SEEDS = (4, 5, 6, 7, 8)
"""The shipped weights are fitted on seeds from 1000 up, and the second look was designed on 1 to 3."""


def evaluate(data: DataFolder, folder: Path, *assignments: str, examples: Path | None = None) -> FlightRun:
    flight = identify(data, UPath(folder.resolve()), examples=str(examples or ""))
    run = FlightRun(data, flight, resolve_settings(parse_assignments(assignments)), evaluation)
    run.make_through(evaluation)
    return run


def scores(data: DataFolder, folders: list[Path], *assignments: str, examples: Path | None = None) -> dict[str, Any]:
    runs = (evaluate(data, folder, *assignments, examples=examples) for folder in folders)
    return pool([match for run in runs for match in flight_evaluation(run).value.matches.values()])


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def print_head(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))


def print_loose_scores(data: DataFolder, folder: Path, taught_by: str = "none", examples: Path | None = None) -> None:
    ranked, kept = (scores(data, [folder], *cut, examples=examples) for cut in ([EVERY_SCORE], []))
    per_label = kept["predicted"] / kept["labelled"]
    print_row(folder.name, taught_by, ranked["loose_ap"], ranked["box_ap50"], kept["loose_recall"], per_label)


def three_examples(folder: Path, scratch: Path) -> Path:
    """The first, middle and last photos of a flight with a COCO labels.json, and their labels."""
    coco, target = json.loads((folder / "labels.json").read_bytes()), scratch / f"examples-{folder.name}"
    coco["images"] = evenly_spaced(sorted(coco["images"], key=lambda image: image["file_name"]), 3)
    chosen = {image["id"] for image in coco["images"]}
    coco["annotations"] = [each for each in coco["annotations"] if each["image_id"] in chosen]
    target.mkdir(exist_ok=True)
    for image in coco["images"]:
        shutil.copyfile(folder / image["file_name"], target / Path(image["file_name"]).name)
    (target / "labels.json").write_text(json.dumps(coco))
    return target / "labels.json"


def print_distant_scores(data: DataFolder) -> None:
    folders = {seed: data.root / f"distant-{seed}" for seed in DISTANT_SEEDS}
    for seed, folder in folders.items():
        if not (folder / "labels.json").exists():
            write_flight(folder, 1, (9100, 6300), seed, "distant")
    print_head("Views", "Mask mAP", "AP50", "AP75")
    for method in ("tower", "whole"):
        found = scores(data, list(folders.values()), EVERY_SCORE, f"views.method={method}")
        print_row(method, found["map"], found["ap50"], found["ap75"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("flights", nargs="*", type=Path, help="folders with a COCO labels.json")
    parser.add_argument("--teach", nargs="*", type=Path, default=[], help="flights that also give examples")
    parser.add_argument("--no-tower", type=Path, help="a folder of photos without a tower")
    parser.add_argument("--data", type=Path, help="a data folder that keeps the cache for next time")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        data = DataFolder(options.data or scratch)
        print_head("Flight", "Examples from", "Loose AP", "AP50", "Recall", "Predictions per label")
        for folder in options.teach + options.flights:
            print_loose_scores(data, folder)
        for teacher, folder in [*((each, each) for each in options.teach), *permutations(options.teach, 2)]:
            print_loose_scores(data, folder, teacher.name, three_examples(teacher, Path(scratch)))
        if options.no_tower:
            run = evaluate(data, options.no_tower)
            print("\nInstances in the photos without a tower:", [len(run.value(masks, p)) for p in run.photos(masks)])
        print_distant_scores(data)


if __name__ == "__main__":
    main()
