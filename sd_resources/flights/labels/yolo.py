"""YOLO: one text file per photo, with a line per box or polygon, in fractions of the photo's sides."""

import re
from collections.abc import Mapping

import numpy as np
import yaml
from upath import UPath

from sd_resources.flights.finding import PHOTO_SUFFIXES
from sd_resources.flights.labels.files import CLASS_LISTS, YAML_SUFFIXES, images_twin
from sd_resources.flights.labels.sheets import Shape, Sheet, blaming

NOT_LABELS = re.compile(r"(train|val|valid|test|license|readme.*)\.txt", re.IGNORECASE)


def read_yolo(files: Mapping[str, UPath]) -> list[Sheet]:
    """Where there is a labels/ folder, text files outside it are something else."""
    texts = {
        name: file
        for name, file in files.items()
        if file.suffix.lower() == ".txt" and file.name not in CLASS_LISTS and not NOT_LABELS.fullmatch(file.name)
    }
    texts = {name: file for name, file in texts.items() if "labels" in name.split("/")} or texts
    classes = next(filter(None, map(_class_names, files.values())), {})
    return [Sheet(name, _places(file), None, _shapes(file, classes), in_fractions=True) for name, file in texts.items()]


def _places(file: UPath) -> list[str]:
    """Where a.jpg lies beside a.png, their labels are a.jpg.txt and a.png.txt."""
    twin = images_twin(file)
    bare = twin.with_suffix("")
    return [twin.path, *([bare.path] if bare.suffix.lower() in PHOTO_SUFFIXES else [])]


def _class_names(file: UPath) -> dict[int, str]:
    with blaming(file):
        if file.name in CLASS_LISTS:
            return dict(enumerate(line.strip() for line in file.read_text("utf-8-sig").strip().splitlines()))
        if file.suffix.lower() not in YAML_SUFFIXES:
            return {}
        # The base loader makes only strings, so that a class called "no" or "01" keeps its name.
        document = yaml.load(file.read_bytes(), yaml.BaseLoader)
        names = document.get("names", []) if isinstance(document, dict) else []
        pairs = list(names.items() if isinstance(names, dict) else enumerate(names))
        if isinstance(names, str) or not all(isinstance(name, str) for _, name in pairs):
            raise ValueError("names must list the classes, or map their numbers to them")
        return {int(number): name for number, name in pairs}


def _shapes(file: UPath, classes: Mapping[int, str]) -> list[Shape]:
    with blaming(file):
        lines = file.read_text("utf-8-sig").splitlines()
    shapes = []
    for number, line in enumerate(lines, 1):
        with blaming(f"{file}, line {number}"):
            if words := line.partition("#")[0].split():
                shapes.append(_shape(np.array(words, float), classes))
    return shapes


def _shape(numbers: np.ndarray, classes: Mapping[int, str]) -> Shape:
    if len(numbers) < 5 or numbers[0] < 0 or not numbers[0].is_integer():
        raise ValueError("expected a class number, then a box's centre and size or a polygon's points")
    index = int(numbers[0])
    if classes and index not in classes:
        raise ValueError(f"class {index} is not among the {len(classes)} class names")
    # A number left over at the end is a confidence.
    points = numbers[1 : 1 + (len(numbers) - 1) // 2 * 2].reshape(-1, 2)
    if not (np.abs(points - 0.5) <= 1).all():
        raise ValueError("coordinates must be fractions of the photo's width and height, from 0 to 1")
    label = classes.get(index, str(index))
    if len(points) == 2:
        return Shape(label, np.concatenate([points[0] - points[1] / 2, points[0] + points[1] / 2]))
    return Shape(label, np.concatenate([points.min(axis=0), points.max(axis=0)]), [points])
