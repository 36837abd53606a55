"""What gc keeps and frees, on a graph without models."""

import json
import os
import shutil
import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from sd_assets.graph.roots import find_roots
from sd_assets.intake.previews import PREVIEW
from sd_resources.data_folder import DataFolder
from sd_resources.errors import InputError
from sd_resources.store import garbage
from sd_resources.store.leases import FOREIGN_LEASE_SECONDS, _holder
from sd_resources.store.pins import pin
from sd_resources.store.recipes import Recipe
from tests.assets.graph.toy_graph import above, cheap, costly, materialize, open_run


@pytest.fixture
def opened(tmp_path, flight):
    return lambda score=None, **overrides: open_run(
        tmp_path, flight, **overrides, **({"refine": {"min_score": score}} if score else {})
    )


@pytest.fixture
def gc(tmp_path):
    """Frees, and gives the kinds of what was freed, in order."""

    def collect():
        data = DataFolder(tmp_path)
        return sorted(
            item.kind for item in garbage.collect(data.store, partial(find_roots, data, cheap.lineage)).unused
        )

    return collect


@pytest.fixture
def other_process():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def lease(store, holder, age=60):
    path = store.root / "leases/other.json"
    path.write_text(json.dumps(holder))
    os.utime(path, (time.time() - age,) * 2)
    return path


def test_the_settings_file_and_the_last_run_are_kept_and_the_rest_is_freed(opened, gc, tmp_path):
    for run in (opened(), opened(detector={"points": 1}), opened(0.9)):
        materialize(run)
    assert gc() == ["cheap"] * 3 + ["costly"] * 3 + ["indexes"] * 2 + ["rows"] * 3
    assert len(list((tmp_path / "store/entries/rows").iterdir())) == 3
    assert gc() == []
    assert materialize(opened()) == materialize(opened(0.9)) == [0, 0, 0]


def test_a_study_is_kept_until_another_of_its_name_replaces_it(opened, gc):
    materialize(opened())
    for score in (0.8, 0.9):
        study = opened(score)
        study.make_through(cheap)
        pin(study.store, "tuning", map(study.index_path, cheap.lineage))
    assert gc() == ["cheap"] * 3 + ["indexes"]
    assert materialize(opened(0.9)) == [0, 0, 0]


def test_a_killed_run_keeps_its_finished_photos_and_the_run_before_it(opened, gc):
    materialize(opened(0.9))
    killed = opened(detector={"points": 1})
    materialize(killed, cheap.lineage[:1])
    killed.value(costly, killed.photos(cheap.lineage[0])[0])
    assert gc() == []
    assert materialize(opened(detector={"points": 1})) == [0, 2, 3]


def test_a_flight_on_an_unplugged_disk_keeps_its_entries(opened, gc, flight):
    materialize(opened())
    shutil.rmtree(flight)
    assert gc() == []


def test_pictures_live_as_long_as_their_photo_and_what_they_show(opened, gc, flight):
    for run in (opened(0.9), opened()):
        materialize(run)
        for photo in run.photos(cheap):
            run.cache(photo, cheap).entry(PREVIEW)
            run.cache(photo, cheap).entry(Recipe("pictures", above, {"pixels": run.recipe(cheap), "threshold": 0}))
    assert gc() == ["cheap"] * 3 + ["indexes"] + ["pictures"] * 3

    (flight / photo.name).unlink()
    materialize(opened())
    assert gc() == ["cheap", "costly", "photos", "pictures", "previews", "rows"]


def test_what_a_crash_left_is_freed_and_foreign_files_are_not(opened, gc, tmp_path):
    materialize(opened())
    entries = tmp_path / "store/entries"
    (next((entries / "cheap").iterdir()) / ".0123.partial").write_text("half")
    shutil.copytree(next((entries / "cheap").iterdir()) / "values", entries / "cheap/unmarked/values")
    (tmp_path / "store/notes.txt").write_text("mine")
    assert gc() == ["cheap", "unfinished files"]
    assert (tmp_path / "store/notes.txt").exists()


def test_a_damaged_pin_stops_gc(opened, gc, tmp_path):
    materialize(opened(0.9))
    next((tmp_path / "store/pins").iterdir()).write_text("{")
    with pytest.raises(InputError, match="is damaged"):
        gc()


def test_what_a_living_process_wrote_is_spared(opened, gc, other_process):
    study = opened(0.9)
    study.make_through(cheap)
    path = lease(study.store, _holder(other_process.pid))
    assert gc() == []
    other_process.kill()
    psutil.Process(other_process.pid).wait()
    assert gc() == ["cheap"] * 3 + ["indexes"]
    assert not path.exists()


@pytest.mark.parametrize("expired", [False, True])
def test_a_lease_from_another_machine_holds_for_a_week(opened, gc, expired):
    study = opened(0.9)
    study.make_through(cheap)
    lease(study.store, {"host": "elsewhere"}, FOREIGN_LEASE_SECONDS + (60 if expired else -60))
    assert bool(gc()) == expired


def test_a_run_that_starts_during_gc_keeps_the_old_entries_that_it_wants(opened, gc, other_process, monkeypatch):
    opened(0.9).make_through(cheap)
    survey = garbage.survey

    def survey_and_start_a_run(store, roots):
        monkeypatch.setattr(garbage, "survey", survey)
        found = survey(store, roots)
        lease(store, _holder(other_process.pid), age=-60)
        materialize(opened(0.9), cheap.lineage[:1])
        return found

    monkeypatch.setattr(garbage, "survey", survey_and_start_a_run)
    assert gc() == []
