"""Labelled photos from any of the formats, split in three."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from posixpath import splitext
from typing import Any

from upath import UPath

from sd_assets.graph.flight_run import Progress, no_progress
from sd_assets.intake.inspection import inspect_files
from sd_assets.intake.label_sets import LabelSet
from sd_assets.lines.classes import USUAL_CLASSES, VOID_CLASS, choose_classes, class_of
from sd_assets.lines.label_files import extract_embedded, read_outlines, unmatched_sheets
from sd_assets.lines.mask_folders import IMAGES, MASKS, has_masks, read_masks
from sd_assets.lines.shelf import Shelf
from sd_assets.lines.splitting import SEEDED, Parts, groups_of, split_photos
from sd_resources.data_folder import DataFolder, locate
from sd_resources.digests import digest_of
from sd_resources.errors import InputError
from sd_resources.flights.finding import list_folder, stamp_of
from sd_resources.flights.labels import labels_stamp, photo_folders
from sd_resources.flights.labels.reading import read_sheets
from sd_resources.settings.lines import DatasetSettings
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index
from sd_resources.structures import Instances

logger = logging.getLogger("towerseg")

STAGE, VERSION = "line_labels", 1


@dataclass(frozen=True)
class Dataset:
    """`settings` have absolute paths. `index` names the entries in the store, and its `notes` describe the data set."""

    settings: DatasetSettings
    classes: tuple[str, ...]
    parts: Parts
    labels: dict[str, Instances]
    index: Index

    @property
    def digest(self) -> str:
        split = {part: [photo.digest for photo in photos] for part, photos in self.parts.items()}
        return digest_of(self.classes, split, [entry.digest for entry in self.index.whole])


def load_dataset(data: DataFolder, settings: DatasetSettings, progress: Progress) -> Dataset:
    source = locate(settings.source)
    if not (settings.source and source.exists()):
        raise InputError(f"There is no data set {settings.source}. Give LabelMe files, COCO, or images/ and masks/.")
    split = settings.split if settings.split in SEEDED else str(locate(settings.split))
    settings = settings.model_copy(update={"source": str(source), "split": split})
    read = _from_masks if has_masks(source) else _from_outlines
    index, made = read(data, source, settings, progress)
    labels, unmatched = made.value.photos, made.value.unmatched
    if not labels:
        raise InputError(f"No label file in {source} fits a photo. They have names such as {unmatched[0]}.")

    named = {name for each in labels.values() for name, mask in zip(each.classes, each.masks, strict=True) if mask}
    classes = choose_classes(settings.classes, named)
    photos = [photo for photo in index.photos if photo.name in labels]
    parts = split_photos(photos, split, settings.seed)
    index.whole = [made.entry]
    index.notes = {
        "classes": list(classes),
        "photos": {part: len(each) for part, each in parts.items()},
        "groups": len(groups_of(photos, split)),
        "unmatched": unmatched,
        "unreadable": index.failures,
        "unlabelled": [photo.name for photo in index.photos if photo.name not in labels],
        "as_background": sorted(name for name in named if not class_of(name, [*classes, VOID_CLASS])),
    }
    _tell(index.notes)
    return Dataset(settings, classes, parts, labels, index)


def _from_masks(
    data: DataFolder, source: UPath, settings: DatasetSettings, progress: Progress
) -> tuple[Index, FlightEntry[LabelSet]]:
    index = inspect_files(data.store, source / IMAGES, list_folder(source / IMAGES).photos, partial(progress, "photos"))
    sizes = {photo.name: photo.size_wh for photo in index.photos}
    stamps, classes = list_folder(source / MASKS).photos, settings.classes or USUAL_CLASSES
    read = partial(read_masks, source / MASKS, list(stamps), sizes, classes)
    return index, FlightEntry(data.store, STAGE, [VERSION, str(source), stamps, sizes, classes], LabelSet, read)


def _from_outlines(
    data: DataFolder, source: UPath, settings: DatasetSettings, progress: Progress
) -> tuple[Index, FlightEntry[LabelSet]]:
    stamp, sheets = labels_stamp(source, data.own_folders), read_sheets(source, data.own_folders)
    folder, stamps = _photo_files(data, source)
    index = inspect_files(data.store, folder, stamps, partial(progress, "photos"))

    copies = UPath(Shelf(data).embedded_photos)
    files = extract_embedded(unmatched_sheets(sheets, source, list(stamps)), source, Shelf(data).embedded_photos)
    copy_stamps = {file: stamp_of(copies / file) for file in files.values()}
    embedded = inspect_files(data.store, copies, copy_stamps, partial(no_progress, "photos"))
    by_file = {photo.name: photo for photo in embedded.photos}
    index.photos += [
        replace(by_file[file], name=f"{splitext(n)[0]}.jpg") for n, file in files.items() if file in by_file
    ]
    index.entries |= embedded.entries

    sizes = {photo.name: photo.size_wh for photo in index.photos}
    read = partial(read_outlines, sheets, source, sizes)
    return index, FlightEntry(data.store, STAGE, [VERSION, str(source), stamp, sizes], LabelSet, read)


def _photo_files(data: DataFolder, source: UPath) -> tuple[UPath, dict[str, str]]:
    """The nearest folder that holds photos. There need be none, since LabelMe files may hold their own."""
    for folder in photo_folders(source):
        try:
            return folder, list_folder(folder, data.own_folders).photos
        except InputError:
            continue
    return source, {}


def _tell(notes: dict[str, Any]) -> None:
    left_out = {"unmatched": "Labels that fit no photo", "unreadable": "Unreadable photos"}
    for key, what in (left_out | {"unlabelled": "Photos without labels"}).items():
        if names := list(notes[key]):
            logger.warning("%s are left out (%d): %s", what, len(names), ", ".join(names[:5]))
    if notes["as_background"]:
        logger.warning("These labels count as background: %s", ", ".join(notes["as_background"]))
