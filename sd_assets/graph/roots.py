"""What `gc` keeps: what towerseg.toml's settings, each flight's last run and the studies use."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from pydantic import ValidationError

from sd_assets.graph.steps import PhotoStep, Step
from sd_resources.data_folder import DataFolder
from sd_resources.errors import InputError
from sd_resources.settings import Settings
from sd_resources.store.cache import PhotoCache
from sd_resources.store.entries import Entry, Store
from sd_resources.store.garbage import Roots
from sd_resources.store.indexes import index_path, load_index
from sd_resources.store.pins import read_pins
from sd_resources.store.recipes import Model
from sd_resources.structures import Photo

EXAMPLES = "examples"


def find_roots(data: DataFolder, steps: Sequence[Step]) -> Roots:
    """Reads no flight's folder, so a flight on a disk that is unplugged keeps its entries."""
    store, roots = data.store, Roots({step.name for step in steps})
    runs = [(flight, data.settings_file.settings_for(flight)) for flight in data.registry.names()]
    for flight, settings in runs:
        roots.indexes |= {index_path(store, flight, step.name, step.version(settings)) for step in steps}
    for pin in read_pins(store):
        roots.indexes |= {store.root / index for index in pin.indexes}
        if pin.run:
            # Settings that another release wrote may no longer be valid. Their indexes still count.
            with suppress(ValidationError):
                runs.append((pin.run["flight"], Settings(**pin.run["settings"])))

    photos: dict[str, set[Photo]] = {}
    for path in roots.indexes:
        if index := load_index(path):
            flight, asset = path.parts[-3:-1]
            roots.entries |= {*index.entries.values(), *index.whole, *index.asides}
            photos.setdefault(flight, set()).update(index.photos)
            (roots.example_photos if asset == EXAMPLES else roots.photos).update(photo.digest for photo in index.photos)
    for flight, settings in {(flight, each.model_dump_json()): (flight, each) for flight, each in runs}.values():
        roots.entries.update(_reusable(store, steps, settings, photos.get(flight, set())))
    return roots


def _reusable(store: Store, steps: Sequence[Step], settings: Settings, photos: set[Photo]) -> Iterator[Entry]:
    """What a run would find, such as the finished photos of a step that was killed before it had an index."""
    recipes = [
        step(settings)
        for step in steps
        if isinstance(step, PhotoStep) and step.needed(settings) and not any(each.shared for each in step.lineage)
    ]
    identities: dict[Model, str] = {}
    caches = [PhotoCache(store, photo, identities, {}) for photo in photos]
    for recipe in recipes:
        # Without a model's weights its keys are unknown, and only the indexes count.
        with suppress(InputError):
            yield from filter(None, (cache.find(recipe) for cache in caches))
