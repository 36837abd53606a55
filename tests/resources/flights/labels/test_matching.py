import pytest

from sd_resources.errors import InputError
from sd_resources.flights.labels import read_labels
from tests.resources.flights.labels.writing import SIZE, coco, write

CARD = ["100MEDIA/a.jpg", "101MEDIA/a.jpg"]


def read(folder, listed, photos, size_wh=SIZE):
    path = write(folder / "labels.json", coco(listed, [{"bbox": [1, 1, 5, 5]}]))
    return read_labels(path, dict.fromkeys(photos, size_wh))


@pytest.mark.parametrize(
    ("listed", "photos"),
    [
        ("a.jpg", ["a.jpg", "sub/a.jpg", "A.JPG", "a.png"]),
        ("a.jpg", ["DCIM/100MEDIA/a.jpg"]),
        ("./images/default/a.jpg", ["a.jpg", "other/a.jpg"]),
        ("images/a.jpg", ["DCIM/a.jpg"]),
        ("C:\\Flights\\DCIM\\100MEDIA\\a.jpg", CARD),
        ("100media/A.JPG", CARD),
        ("a.png", ["a.JPG"]),
        ("caf\u00e9.jpg", ["cafe\u0301.jpg"]),
        ("cafe\u0301.jpg", ["caf\u00e9.jpg"]),
        ("DJI_0001_JPG.rf.0b6b24f2.jpg", ["DJI_0001.JPG", "DJI_0002.JPG"]),
        ("mast-v1-2-1-_png_jpg.rf.0b6b24f2.jpg", ["mast v1.2 (1).png"]),
    ],
)
def test_the_first_photo_is_meant(tmp_path, listed, photos):
    assert list(read(tmp_path, [listed], photos).photos) == photos[:1]


def test_labels_inside_a_subfolder_mean_its_photos(tmp_path):
    assert list(read(tmp_path / "101MEDIA", ["a.jpg"], CARD).photos) == ["101MEDIA/a.jpg"]


@pytest.mark.parametrize(
    ("listed", "photos"),
    [
        (CARD, ["100MEDIA/a.jpg"]),
        (["100MEDIA/b.jpg", "101MEDIA/a.jpg"], ["100MEDIA/b.jpg", "100MEDIA/a.jpg"]),
        (["b.jpg", "101MEDIA/a.jpg"], ["101MEDIA/b.jpg", "100MEDIA/a.jpg"]),
        (["b.jpg", "a_jpg.rf.01.jpg"], ["b.jpg", "a_jpg.rf.02.jpg"]),
    ],
)
def test_a_namesake_does_not_stand_in_for_a_missing_photo(tmp_path, listed, photos):
    labels = read(tmp_path, listed, photos)
    assert (list(labels.photos), labels.unmatched) == (photos[:1], listed[1:])


@pytest.mark.parametrize(
    ("listed", "photos", "size_wh", "cause"),
    [
        (["a.jpg"], ["b.jpg"], SIZE, "no label matches.*a.jpg.*b.jpg"),
        (["a.jpg"], CARD, SIZE, "ambiguous.*100MEDIA/a.jpg or 101MEDIA/a.jpg"),
        (CARD, ["a.jpg"], SIZE, "ambiguous.*100MEDIA/a.jpg and 101MEDIA/a.jpg"),
        (["a_jpg.rf.01.jpg", "a_jpg.rf.02.jpg"], ["a.jpg"], SIZE, "augmented"),
        (["a.jpg"], ["a.jpg"], (80, 40), "40×20 but the photo's is 80×40"),
        (["a.jpg"], ["a.jpg"], (20, 40), "EXIF rotation"),
        (["a_jpg.rf.01.jpg"], ["a.jpg"], (80, 40), "Resize"),
    ],
)
def test_refusals_name_the_cause(tmp_path, listed, photos, size_wh, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, listed, photos, size_wh)


def test_an_unreadable_photo_keeps_its_labels(tmp_path):
    labels = read(tmp_path, ["a.jpg"], ["a.jpg"], None).photos["a.jpg"]
    assert (len(labels), labels.size_wh) == (1, SIZE)
