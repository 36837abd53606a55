"""A few labelled photos, from this flight or another, that show what to find."""

from upath import UPath

from sd_assets.intake.inspection import inspect_files
from sd_resources.errors import InputError
from sd_resources.flights.finding import Listing, stamp_of
from sd_resources.flights.labels import read_labels
from sd_resources.flights.labels.beside import photos_beside
from sd_resources.store.entries import Store
from sd_resources.structures import Photo


def example_files(path: UPath, folder: UPath, listing: Listing, exclude: list[UPath]) -> tuple[UPath, dict[str, str]]:
    """The folder of the photos in which something is labelled, and their stamps by name.

    Photos beside the labels come before the flight's, since every card has a DJI_0001.JPG. A listed photo with no
    labels is left out: labelling tools list a whole flight, of which only a few were looked at.
    """
    stamps = listing.photos
    if beside := photos_beside(path, exclude):
        folder = next(parent for parent in beside[0].parents if all(file.is_relative_to(parent) for file in beside))
        stamps = {file.relative_to(folder).as_posix(): stamp_of(file) for file in beside}
    listed = read_labels(path, dict.fromkeys(stamps), exclude).photos
    labelled = [name for name, found in listed.items() if len(found)]
    if not labelled:
        raise InputError(f"{path} holds no labelled object, so there is nothing to learn from it.")
    return folder, {name: stamps[name] for name in labelled}


def inspect_examples(store: Store, folder: UPath, stamps: dict[str, str]) -> list[Photo]:
    index = inspect_files(store, folder, stamps, lambda done, total: None)
    for name, why in index.failures.items():
        raise InputError(f"The example photo {name} cannot be used: {why}")
    return index.photos
