"""The few types that everything passes. Coordinates are upright photo pixels, with exclusive right and bottom edges."""

from sd_resources.structures.boxes import Boxes, box_areas, box_intersections, box_iou
from sd_resources.structures.instances import DEFAULT_CLASS, Instances
from sd_resources.structures.masks import Mask
from sd_resources.structures.photo import Camera, Photo, Size, View
from sd_resources.structures.soft_masks import SoftMask

__all__ = [
    "DEFAULT_CLASS",
    "Boxes",
    "Camera",
    "Instances",
    "Mask",
    "Photo",
    "Size",
    "SoftMask",
    "View",
    "box_areas",
    "box_intersections",
    "box_iou",
]
