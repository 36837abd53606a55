"""A YOLO segmentation data set."""

from pathlib import Path

import yaml

from sd_assets.delivery.formats.files import file_stems, save
from sd_assets.delivery.formats.polygons import single_polygon
from sd_assets.delivery.formats.results import Results, class_names, each_instance, read_pixels
from sd_assets.delivery.pictures import to_jpeg


def write_yolo(results: Results, folder: Path) -> None:
    """With upright copies of the photos, because trainers find a label file by its picture's path."""
    names = class_names(results)
    description = {"train": "images", "val": "images", "names": dict(enumerate(names))}
    (folder / "data.yaml").write_text(yaml.safe_dump(description, sort_keys=False))
    for stem, (photo, instances) in zip(file_stems(results), results, strict=True):
        lines = []
        for _, mask, name, _ in each_instance(instances):
            shares = (single_polygon(mask) / photo.size_wh).ravel()
            lines.append(f"{names.index(name)} {' '.join(f'{share:.6f}' for share in shares)}\n")
        save(folder / "labels" / f"{stem}.txt", "".join(lines).encode())
        save(folder / "images" / f"{stem}.jpg", to_jpeg(read_pixels(photo), quality=95))
