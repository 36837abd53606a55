"""The assets that read the outside world."""

from functools import partial

from upath import UPath

from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.sampling import evenly_spaced
from sd_assets.graph.steps import flight_step
from sd_assets.intake.examples import example_files, inspect_examples
from sd_assets.intake.inspection import inspect_files
from sd_assets.intake.label_sets import LabelSet
from sd_assets.intake.registration import refuse_other_photos
from sd_resources.data_folder import locate
from sd_resources.digests import digest_of
from sd_resources.flights.labels import find_labels, labels_stamp, read_labels
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index
from sd_resources.structures import Photo


@flight_step(group="intake", sources=lambda run: digest_of(run.listing.photos))
def photos(run: FlightRun) -> Index:
    """One entry per photo: its content digest, upright size and camera metadata."""
    folder, stamps = locate(run.flight.folder), run.listing.photos
    if run.sample:
        stamps = dict(evenly_spaced(list(stamps.items()), run.sample))
    index = inspect_files(run.store, folder, stamps, partial(run.progress, "photos"))
    index.notes = {"skipped": run.listing.skipped}

    refuse_other_photos(run.data, run.flight, folder, run.listing)
    digests = sorted({*run.flight.digests, *(photo.digest for photo in index.photos)})
    if digests != run.flight.digests:
        run.flight.digests = digests
        run.data.registry.save(run.flight)
    return index


def _labels_path(run: FlightRun) -> UPath | None:
    return locate(run.flight.labels) if run.flight.labels else find_labels(locate(run.flight.folder))


def _labels_stamp(run: FlightRun) -> str | None:
    path = _labels_path(run)
    return digest_of(str(path), labels_stamp(path, run.data.own_folders)) if path else None


def label_set(run: FlightRun) -> FlightEntry[LabelSet]:
    # Photos outside a sample are named too, so that a label is never matched to the wrong one.
    sizes = dict.fromkeys(run.listing.photos) | {photo.name: photo.size_wh for photo in run.index(photos).photos}

    def read() -> LabelSet:
        path = _labels_path(run)
        if path is None:
            return LabelSet({}, [])
        found = read_labels(path, sizes, run.data.own_folders)
        return LabelSet(found.photos, found.unmatched)

    return FlightEntry(run.store, "labels", [labels.code_version, _labels_stamp(run), sizes], LabelSet, read)


@flight_step(group="intake", deps=(photos,), sources=_labels_stamp)
def labels(run: FlightRun) -> Index:
    """One entry per flight: the labelled instances of each photo that the label file lists."""
    made = label_set(run)
    summary = made.summary
    return Index.of_whole(made, len(summary["names"]), notes={"unmatched": summary["unmatched"]})


def _example_files(run: FlightRun) -> tuple[UPath, dict[str, str]]:
    return example_files(locate(str(run.flight.examples)), locate(run.flight.folder), run.listing, run.data.own_folders)


def _examples_stamp(run: FlightRun) -> str | None:
    path = run.flight.examples
    return digest_of(path, labels_stamp(locate(path), run.data.own_folders), _example_files(run)[1]) if path else None


def example_set(run: FlightRun, shown: list[Photo]) -> FlightEntry[LabelSet]:
    sizes = {photo.name: photo.size_wh for photo in shown}

    def read() -> LabelSet:
        path = run.flight.examples
        return LabelSet(read_labels(locate(path), sizes, run.data.own_folders).photos if path else {}, [])

    return FlightEntry(run.store, "examples", [examples.code_version, _examples_stamp(run), sizes], LabelSet, read)


@flight_step(group="intake", deps=(photos,), sources=_examples_stamp)
def examples(run: FlightRun) -> Index:
    """One entry per flight: the labelled photos that show what to find, if any were given."""
    shown = inspect_examples(run.store, *_example_files(run)) if run.flight.examples else []
    index = Index.of_whole(example_set(run, shown), len(shown), notes={})
    index.photos, index.digests = shown, {photo.name: photo.digest for photo in shown}
    return index
