"""What every format is written from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sd_resources.errors import PhotoError
from sd_resources.flights.decoding import decode
from sd_resources.structures import DEFAULT_CLASS, Instances, Mask, Photo, Size

Results = Sequence[tuple[Photo, Instances]]


@dataclass(frozen=True)
class LazyResults(Results):
    """Loads a photo's instances each time they are asked for, so only one photo's are in memory."""

    photos: Sequence[Photo]
    load: Callable[[Photo], Instances]

    def __len__(self) -> int:
        return len(self.photos)

    def __getitem__(self, row: Any) -> Any:
        return self.photos[row], self.load(self.photos[row])

    def __iter__(self) -> Iterator[tuple[Photo, Instances]]:
        # Sequence's own would take an IndexError in `load` for the end.
        return ((photo, self.load(photo)) for photo in self.photos)


def class_names(results: Results) -> list[str]:
    return distinct_classes(name for _, instances in results for name in instances.classes)


def distinct_classes(names: Iterable[str]) -> list[str]:
    """Sorted, and never empty: readers refuse a data set that has no class."""
    return sorted(set(names)) or [DEFAULT_CLASS]


def each_instance(instances: Instances) -> Iterator[tuple[int, Mask, str, float]]:
    """Number, mask, class and score of each instance that has pixels. Numbers start at 1 and agree across formats."""
    for row, mask in enumerate(instances.masks):
        if mask and mask.area:
            # By way of text, a float32 0.9 stays 0.9 and does not become 0.8999999761581421.
            yield row + 1, mask, instances.classes[row], float(str(instances.scores[row]))


def read_pixels(photo: Photo, size_wh: Size | None = None) -> np.ndarray:
    """A photo that can no longer be read fails the whole export, so the error names it."""
    try:
        return decode(photo, size_wh)
    except PhotoError as error:
        raise PhotoError(f"{photo.name}: {error}") from error
