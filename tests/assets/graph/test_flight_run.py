import os
import shutil

import pytest
import zarr

from sd_resources.errors import InputError
from sd_resources.store.entries import Store
from tests.assets.graph.toy_graph import cheap, costly, materialize, open_run


@pytest.fixture
def first(tmp_path, flight):
    """A finished run, with the data folder beside the flight."""
    run = open_run(tmp_path, flight)
    assert materialize(run) == [3, 3, 3]
    return run


def test_a_run_with_nothing_to_do_reads_no_photo_and_no_array(first, tmp_path, flight, monkeypatch):
    monkeypatch.delattr(zarr, "open_array")
    monkeypatch.delattr(Store, "write")
    monkeypatch.delattr("sd_assets.intake.inspection.inspect_photo")
    run = open_run(tmp_path, flight)
    assert materialize(run) == [0, 0, 0]
    assert run.index(cheap).data_version == first.index(cheap).data_version


def test_runs_with_other_settings_share_entries_and_no_index(first, tmp_path, flight):
    other = open_run(tmp_path, flight, refine={"min_score": 0.9})
    assert materialize(other) == [0, 0, 3]
    assert other.index_path(costly) == first.index_path(costly)
    assert open_run(tmp_path, flight).index(cheap).entries == first.index(cheap).entries != other.index(cheap).entries


def test_a_sample_is_reused_by_the_full_run_and_never_taken_for_it(tmp_path, flight):
    assert materialize(open_run(tmp_path, flight, sample=2)) == [2, 2, 2]
    with pytest.raises(InputError, match="cheap has not been made for orbit"):
        open_run(tmp_path, flight).index(cheap)
    assert materialize(open_run(tmp_path, flight)) == [1, 1, 1]


def test_a_missing_upstream_is_refused_by_name(first, tmp_path, flight):
    with pytest.raises(InputError, match="costly has not been made for orbit with these settings"):
        open_run(tmp_path, flight, detector={"points": 1}).make(cheap)


def test_renamed_and_copied_photos_are_only_inspected(first, tmp_path, flight):
    one, two, _ = (flight / photo.name for photo in first.photos(cheap))
    one.rename(flight / "renamed.jpg")
    shutil.copy(two, flight / "copy.jpg")
    run = open_run(tmp_path, flight)
    assert materialize(run) == [2, 0, 0]
    assert len(run.index(cheap).entries) == 4


def test_a_photo_replaced_under_its_name_and_time_never_gets_the_old_ones_result(first, tmp_path, flight):
    one, two, _ = first.photos(cheap)
    stat = (flight / one.name).stat()
    (flight / one.name).write_bytes((flight / two.name).read_bytes())
    os.utime(flight / one.name, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    run = open_run(tmp_path, flight)
    # The index of `costly` is still that of the first run.
    materialize(run, [cheap.lineage[0], cheap])
    assert run.index(cheap).entries[one.name] == first.index(cheap).entries[two.name]


def test_a_failed_photo_skips_later_steps_and_is_tried_again(tmp_path, flight):
    run = open_run(tmp_path, flight)
    materialize(run, cheap.lineage[:1])
    name = run.photos(cheap.lineage[0])[0].name
    (flight / name).rename(tmp_path / "away")
    assert materialize(run, [costly, cheap]) == [2, 2]
    assert (list(run.failures(cheap)), run.index(cheap).failures) == ([name], {})

    (tmp_path / "away").rename(flight / name)
    assert materialize(open_run(tmp_path, flight))[1:] == [1, 1]


def test_make_through_runs_all_that_is_needed_and_saves_the_indexes(tmp_path, flight):
    index = open_run(tmp_path, flight).make_through(cheap)
    later = open_run(tmp_path, flight)
    assert later.index(cheap) == index
    assert later.inputs_of(cheap) == index.made_from
