import json
import shutil

import pytest
from junitparser import Error, Failure, JUnitXml


def cases_of(path):
    return {(suite.name, case.name): case for suite in JUnitXml.fromfile(str(path)) for case in suite}


def test_a_warning_is_named_by_run_and_fails_only_check(towerseg, flight):
    result = towerseg("run", flight)
    assert result.exit_code == 0
    assert "photo_002.jpg: the prior covers 100% of the frame" in result.stdout
    assert towerseg("check", "orbit").exit_code == 1
    assert towerseg("run", flight, "--set", "checks.floors.map=0.9").exit_code == 1


def test_a_recorded_baseline_fails_a_worse_run(towerseg, flight, tmp_path):
    options = ("--allow-warnings", "--baseline", tmp_path / "scores.json", "--set", "checks.tolerance=0")
    assert towerseg("check", flight, "--record-baseline", *options).exit_code == 0
    result = towerseg("check", *options, "--set", "refine.min_score=1", "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["flights"]["orbit"]["checks"]["scores_hold_baseline"]["status"] == "failed"


def test_bad_flights_stop_no_other_and_all_reach_the_junit_file(towerseg, flight, data, tmp_path):
    mislabelled = shutil.copytree(flight, tmp_path / "mislabelled")
    (mislabelled / "labels.json").write_text("{")
    (flight / "<b>&\x07.jpg").write_text("no photo")

    result = towerseg(
        "check", tmp_path / "missing", mislabelled, flight, "--junit", tmp_path / "out/checks.xml", "--json"
    )
    assert result.exit_code == 2
    assert len([line for line in result.stderr.splitlines() if line.startswith("Error: ")]) == 2
    flights = json.loads(result.stdout)["flights"]
    assert ["error" in flights[name] for name in ("missing", "mislabelled", "orbit")] == [True, True, False]
    assert (data / "exports/orbit/instances.json").exists()

    cases = cases_of(tmp_path / "out/checks.xml")
    assert isinstance(cases["mislabelled", "flight_runs"].result[0], Error)
    [failure] = cases["orbit", "photos_are_readable"].result
    assert isinstance(failure, Failure)
    assert failure.text.startswith("<b>&?.jpg: ")
    assert cases["orbit", "masks_are_valid"].is_passed
    assert cases["orbit", "scores_reach_floors"].is_skipped


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "no flights"),
        (["orbit", "--set", "checks.floors.mAP=0.5"], "no setting checks.floors.mAP"),
        (["orbit", "--baseline", "orbit/labels.json"], "is not a baseline"),
    ],
)
def test_wrong_input_gets_one_line(towerseg, flight, monkeypatch, network_calls, arguments, message):
    monkeypatch.chdir(flight.parent)
    result = towerseg("check", *arguments)
    [line] = result.stderr.splitlines()
    assert (result.exit_code, message in line, network_calls) == (2, True, {})
