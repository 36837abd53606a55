"""A row per instance."""

import csv
from dataclasses import astuple, fields
from pathlib import Path
from typing import TYPE_CHECKING

from sd_assets.delivery.formats.results import Results, each_instance
from sd_resources.structures import Camera

if TYPE_CHECKING:
    import pandas as pd

TEXT_COLUMNS = ["photo", "class", "taken_at"]
COLUMN_TYPES = {
    **{"photo": "string", "instance": "int64", "class": "string", "score": "float64"},
    **dict.fromkeys(["x0", "y0", "x1", "y1", "area"], "int64"),
    **{field.name: "string" if field.name in TEXT_COLUMNS else "float64" for field in fields(Camera)},
}
FORMULA_START = r"^(\s*[=+\-@])"


def instance_table(results: Results) -> "pd.DataFrame":
    """The photo, number, class, score, tight box and area of each instance, and where the camera was."""
    import pandas as pd

    rows = [
        (photo.name, number, name, score, *mask.box, mask.area, *astuple(photo.camera))
        for photo, instances in results
        for number, mask, name, score in each_instance(instances)
    ]
    return pd.DataFrame(rows, columns=list(COLUMN_TYPES)).astype(COLUMN_TYPES)


def write_csv(results: Results, folder: Path) -> None:
    """For spreadsheets: an apostrophe keeps text from running as a formula, and the byte-order mark keeps accents."""
    table = instance_table(results)
    for column in TEXT_COLUMNS:
        table[column] = table[column].str.replace(FORMULA_START, r"'\1", regex=True)
    table.to_csv(folder / "instances.csv", index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC)
