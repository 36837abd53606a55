"""What every format is written from."""

from collections.abc import Iterator, Sequence

import numpy as np

from sd_resources.errors import PhotoError
from sd_resources.flights.decoding import decode
from sd_resources.structures import DEFAULT_CLASS, Instances, Mask, Photo, Size

Results = Sequence[tuple[Photo, Instances]]


def class_names(results: Results) -> list[str]:
    """Sorted, and never empty: readers refuse a data set that has no class."""
    return sorted({name for _, instances in results for name in instances.classes}) or [DEFAULT_CLASS]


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
