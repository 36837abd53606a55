"""Small label files for the tests."""

import json

from upath import UPath

SIZE = (40, 20)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return UPath(path)


def coco(names=("a.jpg",), annotations=(), size_wh=SIZE):
    width, height = size_wh
    return {
        "images": [{"id": row, "file_name": name, "width": width, "height": height} for row, name in enumerate(names)],
        "annotations": [{"image_id": 0, "category_id": 1, **annotation} for annotation in annotations],
        "categories": [{"id": 1, "name": "antenna"}, {"id": 2, "name": "antenna"}],
    }
