"""Where label files and their photos lie. Nothing here reads a file."""

import hashlib
from collections.abc import Sequence
from posixpath import basename, splitext

from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.finding import LABEL_SUFFIXES
from sd_resources.flights.walking import stamp_of, walk

YAML_SUFFIXES = (".yaml", ".yml")
CLASS_LISTS = ("classes.txt", "obj.names")


def find_labels(folder: UPath) -> UPath | None:
    path = folder / "labels.json"
    return path if path.is_file() else None


def labels_stamp(path: UPath, exclude: Sequence[UPath] = ()) -> str:
    """Changes when a file of these labels is changed, added or removed."""
    return hashlib.sha256(ascii(label_stamps(path, exclude)).encode()).hexdigest()


def label_root(path: UPath) -> UPath:
    return path if path.is_dir() else path.parent


def label_stamps(path: UPath, exclude: Sequence[UPath] = ()) -> dict[str, str]:
    """The stamps of the files that make up the labels, by their paths from `label_root`, the named file first."""
    if not path.exists():
        raise InputError(f"{path} does not exist: give a COCO file, a LabelMe or YOLO folder, or a data.yaml")
    root, suffix = label_root(path), path.suffix.lower()
    stamps = {} if root == path else {path.name: stamp_of(path)}
    if root == path or suffix in YAML_SUFFIXES:
        for name, stamp in walk(root, exclude).items():
            if stamp and splitext(name)[1].lower() in LABEL_SUFFIXES and not basename(name).startswith("."):
                stamps[name] = stamp
    if suffix != ".json":
        # YOLO's class names lie above labels/, labels/train/ or train/labels/.
        levels = ["", "../", "../../"] if "labels" in root.absolute().parts[-2:] else [""]
        nearby = [level + name for level in levels for name in ("data.yaml", "dataset.yaml", *CLASS_LISTS)]
        stamps |= {name: stamp_of(file) for name in nearby if (file := locate(root, name)).is_file()}
    return stamps


def locate(root: UPath, name: str) -> UPath:
    """Joins a name that may start with `../`, which S3 would take literally."""
    return locate(root.absolute().parent, name[3:]) if name.startswith("../") else root.absolute() / name


def photo_folders(path: UPath) -> list[UPath]:
    """The folders that exist, nearest first, where these labels' photos may lie. Some may hold none."""
    root = label_root(path).absolute()
    images = root.parent / "images"
    cvat_subset = path.stem.removeprefix("instances_")
    return [
        folder for folder in dict.fromkeys([root, images_twin(root), images / cvat_subset, images]) if folder.is_dir()
    ]


def images_twin(path: UPath) -> UPath:
    """The path with its last labels/ turned into images/, as YOLO pairs them."""
    folder = next((folder for folder in (path, *path.parents) if folder.name == "labels"), None)
    return path if folder is None else folder.parent.joinpath("images", *path.parts[len(folder.parts) :])
