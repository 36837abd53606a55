"""Finding and freeing what nothing uses."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from posixpath import basename

from upath import UPath

from sd_resources.store.entries import Entry, Mark, Store
from sd_resources.store.inventory import INDEXES, LEFTOVERS, Item, list_items, remove
from sd_resources.store.leases import leases_of_others

ITEMS_BETWEEN_LOOKS = 100

Marks = dict[tuple[str, str], Mark]
"""By stage and key."""


@dataclass
class Roots:
    """What is in use. Photos go by digest. Indexes name every used entry of `indexed_stages`."""

    indexed_stages: set[str]
    indexes: set[UPath] = field(default_factory=set)
    entries: set[Entry] = field(default_factory=set)
    photos: set[str] = field(default_factory=set)
    example_photos: set[str] = field(default_factory=set)


@dataclass
class Survey:
    """`spared` is unused so far, but was written since a run began that is still going."""

    kept: list[Item] = field(default_factory=list)
    spared: list[Item] = field(default_factory=list)
    unused: list[Item] = field(default_factory=list)


def survey(store: Store, find_roots: Callable[[], Roots]) -> Survey:
    # In this order, whatever is listed has by then a lease or a root if it will ever have one.
    items = list_items(store)
    busy_since = min(filter(None, leases_of_others(store).values()), default=math.inf)
    roots = find_roots()

    places = [(item.kind, basename(item.name)) for item in items if item.kind not in (INDEXES, LEFTOVERS)]
    marks = {place: mark for place in places if (mark := store.read_mark(*place))}
    in_use = roots.indexes | {store.path_of(*place) for place in _in_use(marks, roots)}
    found = Survey()
    for item in items:
        unused = found.spared if item.modified >= busy_since else found.unused
        (found.kept if store.root / item.name in in_use else unused).append(item)
    return found


def collect(store: Store, find_roots: Callable[[], Roots]) -> Survey:
    """Frees what is unused, and looks again whenever a run starts meanwhile, since that may want old entries."""
    freed: list[Item] = []
    while True:
        leases = leases_of_others(store)
        found = survey(store, find_roots)
        for count, item in enumerate(found.unused):
            if count % ITEMS_BETWEEN_LOOKS == 0 and leases_of_others(store).keys() - leases.keys():
                break
            remove(store, item)
            freed.append(item)
        else:
            for path in (path for path, taken in leases.items() if taken is None):
                path.unlink(missing_ok=True)
            return Survey(found.kept, found.spared, freed)


def _in_use(marks: Marks, roots: Roots) -> Marks:
    """The roots and all that they use; then what no index names, such as previews, if all it was made from is used."""
    used: Marks = {}
    found = [entry[:2] for entry in roots.entries]
    found += [place for place, mark in marks.items() if _photo_of(mark) in roots.example_photos]
    while True:
        _add(found, marks, used)
        digests = {mark.digest for mark in used.values()}
        found = [
            place
            for place, mark in marks.items()
            if place not in used and place[0] not in roots.indexed_stages
            if mark.origin and mark.origin.photo in roots.photos and digests.issuperset(mark.origin.inputs)
        ]
        if not found:
            return used


def _add(places: Iterable[tuple[str, str]], marks: Marks, used: Marks) -> None:
    for place in places:
        if place in marks and place not in used:
            used[place] = marks[place]
            _add((entry[:2] for entry in marks[place].uses), marks, used)


def _photo_of(mark: Mark) -> str | None:
    """An entry of the stage `photos` has no origin, and holds the photo's digest."""
    return mark.origin.photo if mark.origin else mark.values.get("digest")
