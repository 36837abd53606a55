import csv
from dataclasses import replace

from sd_assets.delivery.formats import instance_table
from sd_resources.structures import Camera
from tests.assets.shapes import rectangles


def test_an_empty_table_has_the_same_columns(results):
    assert instance_table([]).dtypes.equals(instance_table(results).dtypes)


def test_a_row_per_instance(results):
    table = instance_table(results)
    assert table["instance"].tolist() == [1, 2, 3, 1]
    assert table.iloc[-1].dropna().tolist() == ["église 塔.jpg", 1, "antenna", 0.25, 0, 0, 30, 20, 600]


def test_formulas_stay_text_and_numbers_stay_numbers(make_photo, export):
    photo = replace(make_photo("=1+1.jpg"), camera=Camera(longitude=-91.5))
    classes = ["+1", "-1", "@x", "\t=1", 'é,"\n=1']
    results = [(photo, rectangles([(0, 0, 5, 5)] * 5, classes=classes))]
    with (export("csv", results) / "instances.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["class"] for row in rows] == ["'+1", "'-1", "'@x", "'\t=1", 'é,"\n=1']
    assert [rows[0][name] for name in ("photo", "longitude", "latitude", "taken_at")] == ["'=1+1.jpg", "-91.5", "", ""]
    assert instance_table(results)["photo"][0] == "=1+1.jpg"
