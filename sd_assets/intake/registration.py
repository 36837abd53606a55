"""Which flight a folder is."""

from upath import UPath

from sd_assets.intake.inspection import inspect_files, is_inspected
from sd_resources.data_folder import DataFolder, locate
from sd_resources.errors import InputError
from sd_resources.flights.finding import Listing, list_folder
from sd_resources.flights.registry import Flight, safe_name


def identify(
    data: DataFolder, folder: UPath, name: str | None = None, labels: str | None = None, examples: str | None = None
) -> Flight:
    """The folder as a flight, not yet saved. A path that is None stays as remembered, and an empty one is forgotten."""
    listing = list_folder(folder, exclude=data.own_folders)
    key = safe_name(name or folder.name)
    flight = data.registry.find(key) or Flight(name=key, folder=str(folder))
    refuse_other_photos(data, flight, folder, listing)

    old_folder = flight.folder
    flight.folder = str(folder)
    for field, given in (("labels", labels), ("examples", examples)):
        remembered = getattr(flight, field)
        if given is not None:
            setattr(flight, field, _existing(field, given) if given else None)
        elif remembered and locate(remembered).is_relative_to(locate(old_folder)):
            setattr(flight, field, flight.folder + remembered.removeprefix(old_folder))
    return flight


def refuse_other_photos(data: DataFolder, flight: Flight, folder: UPath, listing: Listing) -> None:
    """Keeps two cards with the same folder name, or at the same mount point, from overwriting each other's results."""
    known = set(flight.digests)
    if not known and str(folder) == flight.folder:
        return
    if not known:
        known = _digests_if_present(data, locate(flight.folder))
        if not known:
            return
    # Files that need no reading come first, and one shared photo is enough.
    waiting = []
    for name, stamp in listing.photos.items():
        if not is_inspected(data.store, folder, name, stamp):
            waiting.append((name, stamp))
        elif _digests(data, folder, {name: stamp}) & known:
            return
    if not any(_digests(data, folder, {name: stamp}) & known for name, stamp in waiting):
        raise InputError(
            f"The flight {flight.name} (from {flight.folder}) shares no photo with those now in {folder}. "
            "Give these a name of their own with --name."
        )


def _digests_if_present(data: DataFolder, folder: UPath) -> set[str]:
    try:
        return _digests(data, folder, list_folder(folder, exclude=data.own_folders).photos)
    except InputError:
        return set()


def _digests(data: DataFolder, folder: UPath, stamps: dict[str, str]) -> set[str]:
    return {photo.digest for photo in inspect_files(data.store, folder, stamps, lambda done, total: None).photos}


def _existing(what: str, text: str) -> str:
    path = locate(text)
    if not path.exists():
        raise InputError(f"--{what} {text} does not exist.")
    return str(path)
