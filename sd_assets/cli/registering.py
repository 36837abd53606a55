"""Folders from the command line as flights."""

from upath import UPath

from sd_resources.data_folder import locate
from sd_resources.errors import InputError
from sd_resources.flights.registry import safe_name


def name_folders(folders: list[str], name: str | None) -> dict[str, UPath]:
    places = list(dict.fromkeys(map(locate, folders)))
    if name and len(places) > 1:
        raise InputError("--name names one flight, so give one folder with it.")
    names = [safe_name(name or place.name) for place in places]
    for each in names:
        if [other.casefold() for other in names].count(each.casefold()) > 1:
            raise InputError(f"Two of these folders are called {each}. Run them one by one, with --name.")
    return dict(zip(names, places, strict=True))
