"""The export formats. Each writer fills an empty folder."""

from collections.abc import Callable
from pathlib import Path

from sd_assets.delivery.formats.coco import coco_dataset, write_coco_polygons, write_cvat
from sd_assets.delivery.formats.images import write_crops, write_overlays, write_png_masks
from sd_assets.delivery.formats.results import Results
from sd_assets.delivery.formats.table import instance_table, write_csv
from sd_assets.delivery.formats.yolo import write_yolo
from sd_resources.settings.schema import ExportFormat

WRITERS: dict[ExportFormat, Callable[[Results, Path], None]] = {
    "cvat": write_cvat,
    "coco-polygons": write_coco_polygons,
    "yolo": write_yolo,
    "png": write_png_masks,
    "crops": write_crops,
    "csv": write_csv,
    "overlays": write_overlays,
}

__all__ = ["WRITERS", "Results", "coco_dataset", "instance_table"]
