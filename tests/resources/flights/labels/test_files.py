import pytest
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.labels import find_labels, labels_stamp, photo_folders, read_labels
from tests.resources.flights.labels.writing import SIZE, coco, write


def test_labels_json_is_found_unasked(tmp_path):
    assert find_labels(UPath(tmp_path)) is None
    with pytest.raises(InputError, match="does not exist"):
        labels_stamp(UPath(tmp_path / "labels.json"))
    assert write(tmp_path / "labels.json", "") == find_labels(UPath(tmp_path))


def test_the_stamp_follows_every_label_file_and_nothing_else(tmp_path):
    folder = write(tmp_path / "labels/a.txt", "").parent
    stamps = [labels_stamp(folder)]
    for name in ("labels/a.txt", "labels/sub/b.txt", "data.yaml", "labels/a.jpg"):
        write(tmp_path / name, "changed")
        stamps.append(labels_stamp(folder))
    assert len(set(stamps)) == 4 and stamps[-1] == stamps[-2]


def test_a_data_folder_among_the_labels_can_be_left_out(tmp_path):
    folder = write(tmp_path / "annotations/instances_default.json", coco()).parent.parent
    stamp = labels_stamp(folder, [folder / "data"])
    write(tmp_path / "data/exports/instances.json", coco())
    assert labels_stamp(folder, [folder / "data"]) == stamp
    assert list(read_labels(folder, {"a.jpg": SIZE}, [folder / "data"]).photos) == ["a.jpg"]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a.json", [""]),
        ("annotations/instances_default.json", ["annotations", "images/default", "images"]),
        ("labels/default", ["labels/default", "images/default"]),
        ("labels", ["labels", "images"]),
    ],
)
def test_where_photos_may_lie(tmp_path, given, expected):
    for name in ("a.json", "annotations/instances_default.json", "labels/default/a.txt", "images/default/a.jpg"):
        write(tmp_path / "set" / name, "")
    assert photo_folders(UPath(tmp_path / "set" / given)) == [UPath(tmp_path / "set" / name) for name in expected]
