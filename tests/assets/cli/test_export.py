import csv
import json
import shutil
import subprocess
import sys

import pytest

from sd_assets.delivery.formats import WRITERS

EVERY_FORMAT = [part for name in WRITERS for part in ("--format", name)]


def rows(folder):
    return list(csv.DictReader((folder / "instances.csv").read_text("utf-8-sig").splitlines()))


def test_export_shows_the_last_run_without_the_store_or_torch(run, flight, data):
    folder = data / "exports/orbit"
    run(flight, "--sample", 2, "--set", f"exports.formats={','.join(WRITERS)}")
    from_the_run = {path: path.read_bytes() for name in WRITERS for path in (folder / name).rglob("*.*")}
    for gone in (data / "store", *(folder / name for name in WRITERS)):
        shutil.rmtree(gone)

    code = "import sys; sys.modules['torch'] = None; from sd_assets.cli.main import app; app()"
    command = [sys.executable, "-c", code, "export", "orbit", *EVERY_FORMAT, "--data", data]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--sample 2" in result.stderr
    assert result.stdout.splitlines() == [str(folder / name) for name in WRITERS]
    assert {path: path.read_bytes() for path in from_the_run} == from_the_run
    assert len(rows(folder / "csv")) == len(json.loads((folder / "instances.json").read_text())["annotations"]) > 0


def test_a_format_of_an_earlier_run_is_set_aside(run, towerseg, flight, data):
    folder = data / "exports/orbit"
    run(flight, "--sample", 1)
    towerseg("export", "orbit", "--format", "csv")
    (folder / "csv/notes.txt").write_text("mine")
    run(flight, "--sample", 1)
    assert rows(folder / "csv")

    run(flight, "--sample", 1, "--set", "refine.min_score=1")
    assert not (folder / "csv").exists()
    [outdated] = folder.glob("csv-outdated-*")
    assert (outdated / "notes.txt").read_text() == "mine"
    assert towerseg("export", "orbit", *EVERY_FORMAT).exit_code == 0
    assert rows(folder / "csv") == []


def test_a_flight_in_which_every_photo_failed_has_empty_exports(run, towerseg, flight, data):
    for photo in flight.glob("*.jpg"):
        photo.write_bytes(photo.read_bytes()[:2000])
    run(flight, status=1)
    result, folder = towerseg("export", "orbit", *EVERY_FORMAT), data / "exports/orbit"
    assert (result.exit_code, "left out: 3" in result.stderr) == (0, True)
    assert json.loads((folder / "cvat/annotations/instances_default.json").read_text())["images"] == []
    assert (folder / "report.html").read_text().count('"doubt":"failed"') == 3


def test_a_photo_that_has_changed_since_the_run_fails_the_export_by_name(run, towerseg, flight, data):
    run(flight, "--sample", 1)
    shutil.copy(flight / "photo_002.jpg", flight / "photo_001.jpg")
    result = towerseg("export", "orbit", "--format", "overlays")
    assert (result.exit_code, "photo_001.jpg" in result.stderr) == (1, True)
    assert not (data / "exports/orbit/overlays").exists()


@pytest.mark.parametrize(("name", "cause"), [("csv", "There is no flight orbit"), ("xls", "Choose from cvat")])
def test_a_wrong_call_is_refused(towerseg, name, cause):
    result = towerseg("export", "orbit", "--format", name)
    assert (result.exit_code, cause in result.stderr) == (2, True)
