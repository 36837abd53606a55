"""What is known of each file in a flight, remembered by its stamp so that an unchanged file is never read again."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial

from upath import UPath

from sd_assets.graph.loop import Job, reuse_or_compute
from sd_resources.compute import run_tasks
from sd_resources.digests import digest_of
from sd_resources.flights.photos import inspect_photo
from sd_resources.store.entries import Entry, Store
from sd_resources.store.indexes import Index
from sd_resources.structures import Camera, Photo

STAGE = "photos"
VERSION = 1


def inspect_files(
    store: Store, folder: UPath, stamps: Mapping[str, str], progress: Callable[[int, int], None]
) -> Index:
    """An index, with its `photos`, of the files that `stamps` names."""
    urls = {name: str(folder / name) for name in stamps}
    keys = {name: _key(urls[name], stamp) for name, stamp in stamps.items()}
    jobs = {
        name: Job(key, store.find(STAGE, key), partial(_inspect, store, key, name, urls[name]))
        for name, key in keys.items()
    }
    index = reuse_or_compute(jobs, run_tasks, progress)
    for name, entry in index.entries.items():
        record = store.read(entry)
        size_wh, camera = tuple(record["size_wh"]), Camera(**record["camera"])
        index.photos.append(Photo(name, urls[name], record["digest"], size_wh, camera))
    return index


def is_inspected(store: Store, folder: UPath, name: str, stamp: str) -> bool:
    return store.find(STAGE, _key(str(folder / name), stamp)) is not None


def _key(url: str, stamp: str) -> str:
    return digest_of(STAGE, VERSION, url, stamp)


def _inspect(store: Store, key: str, name: str, url: str) -> Entry:
    photo = inspect_photo(name, url)
    return store.write(STAGE, key, {"digest": photo.digest, "size_wh": photo.size_wh, "camera": asdict(photo.camera)})
