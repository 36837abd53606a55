"""Folders that are dropped into the data folder's flights/."""

from collections.abc import Callable, Iterator

from upath import UPath

from sd_assets.intake.registration import identify
from sd_resources.data_folder import DataFolder, locate
from sd_resources.errors import InputError


def new_folders(data: DataFolder) -> Iterator[UPath]:
    """The visible folders there that no flight is registered at."""
    data.flights.fs.invalidate_cache()
    known = {data.registry.get(name).folder for name in data.registry.names()}
    for path in sorted(data.flights.iterdir()) if data.flights.is_dir() else ():
        if path.is_dir() and not path.name.startswith(".") and str(folder := locate(str(path))) not in known:
            yield folder


def register_arrival(data: DataFolder, folder: UPath, warn: Callable[[str], None]) -> None:
    """A folder that will not do is left, with a warning. So is a copy of a flight that is still where it was."""
    try:
        flight = identify(data, folder)
        known = data.registry.find(flight.name)
        if known and locate(known.folder).is_dir():
            raise InputError(f"The flight {known.name} is still at {known.folder}.")
        data.registry.save(flight)
    except InputError as error:
        warn(f"{folder.name} was not added: {error}")
