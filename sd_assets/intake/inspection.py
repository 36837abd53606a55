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
from sd_resources.structures.records import Record

STAGE = "photos"
VERSION = 1


def inspect_files(
    store: Store, folder: UPath, stamps: Mapping[str, str], progress: Callable[[int, int], None]
) -> Index:
    """An index, with its `photos`, of the files that `stamps` names."""
    urls = {name: str(folder / name) for name in stamps}
    records: dict[str, Record] = {}

    def inspect(name: str, key: str) -> Entry:
        photo = inspect_photo(name, urls[name])
        records[name] = {"digest": photo.digest, "size_wh": photo.size_wh, "camera": asdict(photo.camera)}
        return store.write(STAGE, key, records[name])

    def job(name: str) -> Job:
        key, found = _key(urls[name], stamps[name]), None
        # These entries have no arrays, so the mark is all there is to read.
        if mark := store.read_mark(STAGE, key):
            records[name], found = mark.values, Entry(STAGE, key, mark.digest)
        return Job(key, found, partial(inspect, name, key))

    index = reuse_or_compute({name: job(name) for name in stamps}, run_tasks, progress)
    for name in index.entries:
        record = records[name]
        size_wh, camera = tuple(record["size_wh"]), Camera(**record["camera"])
        index.photos.append(Photo(name, urls[name], record["digest"], size_wh, camera))
    return index


def is_inspected(store: Store, folder: UPath, name: str, stamp: str) -> bool:
    return store.find(STAGE, _key(str(folder / name), stamp)) is not None


def _key(url: str, stamp: str) -> str:
    return digest_of(STAGE, VERSION, url, stamp)
