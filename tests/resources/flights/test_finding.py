import os

import pytest
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.finding import list_folder, stamp_of


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"never read")
    return UPath(folder)


def test_a_folder_without_photos_says_what_it_holds(tmp_path):
    with pytest.raises(InputError, match="not a folder"):
        list_folder(UPath(tmp_path / "absent"))
    with pytest.raises(InputError, match="holds no JPEG"):
        list_folder(UPath(tmp_path))
    with pytest.raises(InputError, match="raw files with no JPEG: 1"):
        list_folder(touch(tmp_path, "a.DNG"))
    with pytest.raises(InputError, match="not a folder"):
        list_folder(UPath(tmp_path / "a.DNG"))


def test_an_sd_card(tmp_path):
    photos = [
        "100MEDIA/DJI_0001.JPG",
        "101MEDIA/DJI_0001.JPG",
        "DJI_20240102030405_0002_W.JPG",
        "mast_T.Tif",
        "塔 é.webp",
    ]
    sidecars = ["100MEDIA/._DJI_0001.JPG", "a.MRK", "a.SRT", "Thumbs.db"]
    others = ["100MEDIA/DJI_0001.DNG", "a.MP4", "DJI_20240102030405_0002_T.JPG", "DJI_0003_T_point1.JPG", "a.pdf"]
    unseen = ["labels.json", "a.txt", ".Trashes/a.jpg", "__MACOSX/a.jpg", "System Volume Information/a.jpg"]
    listing = list_folder(touch(tmp_path, *photos, *sidecars, *others, *unseen))
    assert list(listing.photos) == photos
    assert listing.skipped == {"other files": 1, "raw twins": 1, "sidecars": 4, "thermal frames": 2, "videos": 1}


def test_only_subfolders_are_excluded(tmp_path):
    flight = touch(tmp_path / "flight", "a.jpg", "data/exports/b.jpg", "data2/c.jpg")
    listing = list_folder(flight, exclude=[flight / "data2/../data", flight, flight.parent])
    assert list(listing.photos) == ["a.jpg", "data2/c.jpg"]


def test_links_are_followed_once_and_never_upwards(tmp_path):
    touch(tmp_path, "flight/real/a.jpg", "card/b.jpg", "neighbour/c.jpg")
    links = {"alias": "real", "real/loop": "..", "up": "..", "card": "../card", "gone.jpg": "x", "self.jpg": "self.jpg"}
    for name, target in links.items():
        (tmp_path / "flight" / name).symlink_to(target)
    os.mkfifo(tmp_path / "flight/pipe.jpg")
    listing = list_folder(UPath(tmp_path / "flight"))
    assert list(listing.photos) == ["card/b.jpg", "real/a.jpg"]
    assert listing.skipped == {"broken links and closed folders": 3}


def test_a_stamp_notices_a_replacement_of_the_same_size_and_time(tmp_path):
    folder = touch(tmp_path, "a.jpg", "new")
    os.utime(tmp_path / "new", ns=(0, (tmp_path / "a.jpg").stat().st_mtime_ns))
    before = list_folder(folder).photos["a.jpg"]
    assert before == stamp_of(folder / "a.jpg")
    (tmp_path / "new").replace(tmp_path / "a.jpg")
    assert before != stamp_of(folder / "a.jpg")
