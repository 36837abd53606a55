import pytest
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.labels import read_labels
from tests.resources.flights.labels.writing import SIZE, write

BOX = "1 0.5 0.5 0.5 0.5"


def test_boxes_and_polygons_with_or_without_confidence(tmp_path):
    polygon = "0 0 0 0.5 0 0.5 0.5 0 0.5"
    write(tmp_path / "a.txt", f"\ufeff{BOX}\r\n\r\n{BOX}\t0.9\r\n{polygon}\r\n{polygon} 0.9")
    write(tmp_path / "b.txt", "")
    labels = read_labels(UPath(tmp_path), {"a.jpg": SIZE, "b.jpg": SIZE, "c.jpg": SIZE}).photos
    assert labels["a.jpg"].xyxy.tolist() == [[10, 5, 30, 15]] * 2 + [[0, 0, 20, 10]] * 2
    assert [mask and mask.area for mask in labels["a.jpg"].masks] == [None, None, 200, 200]
    assert labels["a.jpg"].classes == ("1", "1", "0", "0")
    assert (list(labels), len(labels["b.jpg"])) == (["a.jpg", "b.jpg"], 0)


@pytest.mark.parametrize("given", ["", "data.yaml", "labels", "labels/val", "labels/val/a.txt"])
@pytest.mark.parametrize("names", ["[antenna, no]", "{1: no, 0: antenna}"])
def test_any_level_of_a_data_set_may_be_named(tmp_path, given, names):
    write(tmp_path / "data.yaml", f"names: {names}")
    write(tmp_path / "notes.txt", "windy")
    write(tmp_path / "labels/val/a.txt", BOX)
    labels = read_labels(UPath(tmp_path / given), {"images/train/a.jpg": SIZE, "images/val/a.jpg": SIZE})
    assert {name: found.classes for name, found in labels.photos.items()} == {"images/val/a.jpg": ("no",)}


@pytest.mark.parametrize("pattern", ["{}", "images/{}.jpg"])
def test_photos_that_share_a_stem_are_told_apart_by_their_extensions(tmp_path, pattern):
    counts = {"a.jpg": 1, "a.png": 2}
    for name, count in counts.items():
        write(tmp_path / f"labels/{name}.txt", f"{BOX}\n" * count)
    labels = read_labels(UPath(tmp_path), {pattern.format(name): SIZE for name in counts}).photos
    assert {name: len(labels[pattern.format(name)]) for name in counts} == counts


def test_darknets_layout_and_an_unreadable_photo(tmp_path):
    write(tmp_path / "obj.names", "antenna\nradio\n")
    write(tmp_path / "train.txt", "data/obj_train_data/a.jpg")
    write(tmp_path / "obj_train_data/a.txt", BOX)
    labels = read_labels(UPath(tmp_path), {"a.jpg": None, "b.jpg": SIZE})
    assert (labels.photos["a.jpg"].classes, labels.photos["a.jpg"].size_wh, labels.unmatched) == (("radio",), SIZE, [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 0.5 0.5", "expected a class number"),
        ("0.5 0.5 0.5 0.5 0.5", "expected a class number"),
        ("0 0,5 0,5 0,5 0,5", "0,5"),
        ("0 20 10 8 8", "fractions"),
        ("0 nan 0.5 0.5 0.5", "fractions"),
        ("2 0.5 0.5 0.5 0.5", "class 2"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    write(tmp_path / "classes.txt", "antenna\nradio")
    write(tmp_path / "a.txt", f"{BOX}\n{line}")
    with pytest.raises(InputError, match=f"a.txt, line 2: .*{cause}"):
        read_labels(UPath(tmp_path), {"a.jpg": SIZE})


@pytest.mark.parametrize("content", ["names: [a", "names: radio", "names: {a: b}"])
def test_bad_class_names_are_refused(tmp_path, content):
    write(tmp_path / "a.txt", BOX)
    with pytest.raises(InputError, match=r"data\.yaml"):
        read_labels(write(tmp_path / "data.yaml", content), {"a.jpg": SIZE})
