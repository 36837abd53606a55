"""Rows that run whole flights. Those of the `open` preset share one store, so its models run once."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

from upath import UPath

from benchmarks.bench import Bench
from benchmarks.inputs import LABELS, PHOTOS, flight_of, settings_of
from benchmarks.runs import Run, run_flight
from sd_assets.status import store_bytes
from sd_resources.settings import Settings

MANY_INSTANCES = 100
AFTER_A_THRESHOLD = ("refined_boxes", "masks", "evaluation", "exports")


def data_folder(bench: Bench) -> Path:
    return bench.scratch / "data"


@cache
def first_run(bench: Bench) -> tuple[Path, Run, int]:
    """The folder of the rendered flight, its run on an empty store, and the store's bytes after that."""
    folder = flight_of(bench, "orbit", PHOTOS, labelled=True)
    run = run_flight(data_folder(bench), folder, settings_of(bench, "open"), with_models=True)
    return folder, run, store_bytes(UPath(data_folder(bench) / "store"))


def open_preset(bench: Bench) -> Iterator[str]:
    """The open preset, per photo, loading its models included. Target on two cores: 4 s plus 5 s per view."""
    _, run, _ = first_run(bench)
    per_photo = {asset: seconds / run.photos for asset, seconds in run.seconds.items()}
    per_view = (per_photo["image_embeddings"] + per_photo["candidate_boxes"]) / run.views
    yield ", ".join(f"{asset} {seconds:.2f}" for asset, seconds in per_photo.items())
    fixed = sum(per_photo.values()) - per_view * run.views
    yield f"{fixed:.1f} s plus {per_view:.1f} s per view, with {run.views:.1f} views"


def store(bench: Bench) -> Iterator[str]:
    """The store, per photo. Target: 3 MB plus 2.2 MB per view."""
    _, run, size = first_run(bench)
    yield f"{size / run.photos / 1e6:.1f} MB with {run.views:.1f} views"


def threshold(bench: Bench) -> Iterator[str]:
    """A changed refine.min_score, through evaluation and instances.json. Target: 0.25 s per photo."""
    folder, _, _ = first_run(bench)
    lower = {"refine": {"min_score": Settings().refine.min_score / 2}}
    run = run_flight(data_folder(bench), folder, settings_of(bench, "open") | lower)
    yield ", ".join(f"{asset} {run.seconds[asset] / run.photos:.3f}" for asset in AFTER_A_THRESHOLD)
    seconds = sum(run.seconds[asset] for asset in AFTER_A_THRESHOLD) / run.photos
    yield f"{seconds:.2f} s per photo, with {run.instances:.0f} instances"


def evaluation(bench: Bench) -> Iterator[str]:
    """The evaluation of 300 photos with 30 instances and 30 labels each. Target: 10 s."""
    settings = settings_of(bench, "open") | first_run(bench)[1].keeping(LABELS)
    run = run_flight(data_folder(bench), flight_of(bench, "labelled", bench.count(300), labelled=True), settings)
    counts = f"{run.instances:.0f} instances and {run.metrics['labelled'] / run.photos:.0f} labels"
    yield f"{run.seconds['evaluation']:.1f} s for {run.photos} photos with {counts} each, on {run.metrics['basis']}"


def memory(bench: Bench) -> Iterator[str]:
    """The open preset's peak memory with 100 instances per photo. Target: 4 GB, and flat from 30 photos to 300."""
    _, first, _ = first_run(bench)
    settings = settings_of(bench, "open") | first.keeping(MANY_INSTANCES)
    yield f"{first.peak:.2f} GB while the models run"
    for count in (30, 300):
        run = run_flight(data_folder(bench), flight_of(bench, f"flight-{count}", bench.count(count)), settings)
        yield f"{run.peak:.2f} GB for the steps after them, on {run.photos} photos with {run.instances:.0f} instances"


def paper_memory(bench: Bench) -> Iterator[str]:
    """The paper preset's peak memory with 100 instances per photo. Target: 6 GB."""
    data, folder = bench.scratch / "paper-data", flight_of(bench, "paper", bench.photos)
    # Only the first run's scores tell which confidence leaves that many.
    first = run_flight(data, folder, settings_of(bench, "paper") | {"refine": {"min_score": 1}})
    second = run_flight(data, folder, settings_of(bench, "paper") | first.keeping(MANY_INSTANCES))
    yield f"{first.peak:.2f} GB while the models run"
    yield f"{second.peak:.2f} GB for the masks and the steps after them, with {second.instances:.0f} instances"
