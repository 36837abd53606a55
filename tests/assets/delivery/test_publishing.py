import os
from pathlib import Path

import pytest

from sd_assets.delivery.publishing import Outbox


def visible(outbox):
    files = (path for path in outbox.folder.rglob("*") if path.is_file() and ".towerseg" not in path.parts)
    return {file.relative_to(outbox.folder).as_posix(): file.read_text() for file in files}


def put(outbox, text):
    outbox.put_folder("csv", text, lambda folder: (folder / "table.csv").write_text(text))


@pytest.fixture
def outbox(tmp_path):
    return Outbox(tmp_path / "flight")


def test_a_file_is_written_only_if_it_differs_or_was_touched(outbox):
    outbox.put_file("a.json", "key", lambda: b"first")
    outbox.put_file("a.json", "key", None)
    for harm in (Path.unlink, lambda path: path.write_text("edited")):
        harm(outbox.folder / "a.json")
        outbox.put_file("a.json", "key", lambda: b"first")
        assert visible(outbox) == {"a.json": "first"}


def test_a_folder_is_replaced_unless_someone_edited_it(outbox):
    put(outbox, "first")
    put(outbox, "second")
    outbox.put_folder("csv", "second", None)
    assert visible(outbox) == {"csv/table.csv": "second"}
    (outbox.folder / "csv/table.csv").write_text("corrected")
    put(outbox, "third")
    assert sorted(visible(outbox).values()) == ["corrected", "third"]


def test_a_failure_leaves_the_old_folder(outbox):
    def fail(folder):
        (folder / "table.csv").write_text("half")
        raise OSError("full")

    put(outbox, "first")
    with pytest.raises(OSError, match="full"):
        outbox.put_folder("csv", "second", fail)
    assert [file.read_text() for file in outbox.folder.rglob("*.csv")] == ["first"]


def test_a_damaged_receipt_loses_nothing(outbox):
    put(outbox, "first")
    (outbox.folder / ".towerseg/csv.receipt").write_text("")
    put(outbox, "second")
    assert sorted(visible(outbox).values()) == ["first", "second"]


@pytest.mark.parametrize("renames", range(3))
def test_after_a_crash_at_any_rename_no_folder_is_taken_for_an_edited_one(outbox, monkeypatch, renames):
    left, replace = iter(range(renames)), os.replace

    def rename_and_crash(source, target):
        replace(source, target)
        next(left)

    put(outbox, "first")
    with monkeypatch.context() as patch, pytest.raises((StopIteration, RuntimeError)):
        patch.setattr(os, "rename", rename_and_crash)
        patch.setattr(os, "replace", rename_and_crash)
        put(outbox, "second")
    put(outbox, "second")
    assert visible(outbox) == {"csv/table.csv": "second"}
