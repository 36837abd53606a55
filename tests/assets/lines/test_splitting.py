from collections import namedtuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sd_assets.lines.splitting import split_photos
from sd_resources.errors import InputError

Photo = namedtuple("Photo", "name digest")


def frames(*counts):
    """A video per count."""
    names = [f"{video}_{frame}.jpg" for video, count in enumerate(counts) for frame in range(count)]
    return [Photo(name, name) for name in names]


def test_copies_count_once_and_too_few_photos_are_refused():
    with pytest.raises(InputError, match="Only 2 different photos"):
        split_photos([*frames(2), Photo("copy.jpg", "0_0.jpg")], "groups", 0)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 20), min_size=3, max_size=12), st.integers(0, 99))
def test_each_video_lies_whole_in_one_part_whatever_the_order(counts, seed):
    photos = frames(*counts)
    parts = split_photos(photos, "groups", seed)
    assert all(parts.values())
    assert sorted(photo for part in parts.values() for photo in part) == sorted(photos)
    assert sum(len({photo.name.split("_")[0] for photo in part}) for part in parts.values()) == len(counts)
    assert split_photos(photos[::-1], "groups", seed) == parts


def test_photos_are_dealt_eight_to_one_to_one_by_the_seed():
    first, second = (split_photos(frames(120), "photos", seed) for seed in (0, 1))
    assert [len(part) for part in first.values()] == [96, 12, 12]
    assert first != second


def test_published_lists_are_followed(tmp_path):
    for file, text in {"train.txt": "0_0.json\r\n0_3.json\r\n", "val.txt": "\ufeff0_1.json", "test.txt": "0_2"}.items():
        (tmp_path / file).write_text(text, "utf-8")
    parts = split_photos(frames(5), str(tmp_path), 0)
    assert [[photo.name for photo in part] for part in parts.values()] == [
        ["0_0.jpg", "0_3.jpg"],
        ["0_1.jpg"],
        ["0_2.jpg"],
    ]
