"""Damage to entries of every stage, through the command line."""

import itertools
import json
import shutil

import pytest

from tests.resources.store import damage
from tests.snapshots import exported, marks, snapshot


@pytest.fixture
def data(tmp_path, undisturbed):
    copy = shutil.copytree(undisturbed, tmp_path / "data")
    shutil.rmtree(copy / "exports")
    return copy


def test_with_every_entry_damaged_the_exports_are_the_same(data, run, rendered_flight, undisturbed):
    harms = itertools.cycle([*damage.OF_ARRAYS, damage.edit_mark])
    for folder in sorted(data.glob("store/entries/*/*")):
        next(harms)(folder)
    for index in data.glob("store/indexes/*/*/*"):
        index.write_text("{")
    run(rendered_flight)
    assert exported(data) == exported(undisturbed)


def test_gc_shows_first_frees_when_asked_and_leaves_nothing_to_compute(data, run, towerseg, rendered_flight):
    before = marks(data)
    run(rendered_flight, "--set", "refine.min_score=1")
    run(rendered_flight)
    stored = snapshot(data / "store")
    assert "Would free" in towerseg("gc").stdout
    planned = json.loads(towerseg("gc", "--json").stdout)
    assert snapshot(data / "store") == stored
    assert planned["unused"]["refined_boxes"] == 3

    assert json.loads(towerseg("gc", "--yes", "--json").stdout) == planned | {"freed": True}
    assert marks(data) == before
    assert "Nothing to free" in towerseg("gc").stdout
    assert not any(counts["computed"] for counts in run(rendered_flight)["assets"].values())


def test_arrays_that_went_missing_are_never_read_as_zeros(data, run, rendered_flight, undisturbed):
    """Every mark stays whole, so only reading can notice."""
    for folder in data.glob("store/entries/*/*"):
        damage.delete_chunks(folder)
    run(rendered_flight)
    assert exported(data) == exported(undisturbed)
