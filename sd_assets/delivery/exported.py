"""A flight's last run, read back from its instances.json. It needs no store, no settings and no model."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from upath import UPath

from sd_assets.delivery.formats import instance_table
from sd_assets.delivery.formats.results import LazyResults, Results
from sd_resources.errors import InputError
from sd_resources.flights.labels.rasterizing import runs_to_mask, unpack_counts
from sd_resources.structures import Camera, Instances, Photo

if TYPE_CHECKING:
    import pandas as pd

INSTANCES = "instances.json"


class ExportedRun:
    """`info` holds the run's `flight`, `settings`, `sample` and `failed` photos. `photos` go by name."""

    def __init__(self, folder: Path, photo_folder: UPath | None = None) -> None:
        path = folder / INSTANCES
        self._annotations: dict[str, list[dict[str, Any]]] = defaultdict(list)
        try:
            dataset = json.loads(path.read_bytes())
            self.info: dict[str, Any] = dataset["info"]
            self.fingerprint: str = self.info["fingerprint"]
            self._classes = {category["id"]: category["name"] for category in dataset["categories"]}
            by_id = {image["id"]: _photo(image, photo_folder) for image in dataset["images"]}
            for annotation in dataset["annotations"]:
                self._annotations[by_id[annotation["image_id"]].name].append(annotation)
        except FileNotFoundError:
            raise InputError(f"{path} does not exist. `towerseg run FOLDER` writes it.") from None
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is not as towerseg wrote it. Run the flight again.") from error
        self.photos = {photo.name: photo for photo in by_id.values()}

    @property
    def results(self) -> Results:
        return LazyResults(list(self.photos.values()), lambda photo: self.instances(photo.name))

    def table(self) -> "pd.DataFrame":
        """A row per instance."""
        return instance_table(self.results)

    def masks(self, photo: str) -> Iterator[np.ndarray]:
        """A (height, width) boolean array per instance, in the table's order, each made when it is asked for."""
        instances = self.instances(photo)
        return (mask.to_dense(instances.size_wh) for mask in instances.masks if mask)

    def instances(self, photo: str) -> Instances:
        """The photo's scores, classes and masks, each mask as a crop in run lengths."""
        if photo not in self.photos:
            reason = self.info["failed"].get(photo, "no photo of the last run has this path")
            raise InputError(f"There are no results for {photo}: {reason}")
        size_wh, found = self.photos[photo].size_wh, self._annotations[photo]
        masks = [runs_to_mask(unpack_counts(each["segmentation"]["counts"]), size_wh) for each in found]
        scores, classes = [each["score"] for each in found], [self._classes[each["category_id"]] for each in found]
        return Instances.from_masks(size_wh, masks, np.array(scores), classes)


def photo_details(photo: Photo) -> dict[str, Any]:
    """What instances.json adds to COCO's description of an image, so that the photo can be read back."""
    known = {name: value for name, value in vars(photo.camera).items() if value is not None}
    return {"sha256": photo.digest, "camera": known}


def _photo(image: dict[str, Any], folder: UPath | None) -> Photo:
    name, size_wh = image["file_name"], (image["width"], image["height"])
    return Photo(name, str(folder / name) if folder else "", image["sha256"], size_wh, Camera(**image["camera"]))
