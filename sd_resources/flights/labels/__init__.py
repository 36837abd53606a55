"""Labels in COCO, LabelMe and YOLO form, tied to the photos of a flight."""

from sd_resources.flights.labels.files import find_labels, labels_stamp, photo_folders
from sd_resources.flights.labels.reading import Labels, read_labels

__all__ = ["Labels", "find_labels", "labels_stamp", "photo_folders", "read_labels"]
