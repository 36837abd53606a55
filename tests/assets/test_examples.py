"""Examples through the whole graph."""

import json
import shutil

import pytest

from sd_resources.flights.sample import write_flight
from tests.assets.studies.findable import label_own_masks

LEARNED = ("--set", "ranking.method=learned")


@pytest.fixture
def examples(data, flight, tmp_path):
    """The flight's first photo, copied elsewhere with labels that the small models can find."""
    coco, folder = label_own_masks(data, flight, LEARNED[1]), tmp_path / "shown"
    folder.mkdir()
    shutil.copy(flight / coco["images"][0]["file_name"], folder)
    first = [each for each in coco["annotations"] if each["image_id"] == 0]
    shown = {"images": coco["images"][:1], "annotations": first, "categories": [{"id": 1, "name": "dish"}]}
    (folder / "labels.json").write_text(json.dumps(shown))
    return folder / "labels.json"


def class_names(data, name):
    coco = json.loads((data / "exports" / name / "instances.json").read_text())
    names = {category["id"]: category["name"] for category in coco["categories"]}
    return {names[each["category_id"]] for each in coco["annotations"]}


def test_examples_name_the_classes_are_never_scored_and_run_no_network(data, flight, examples, run, network_calls):
    assert run(flight, *LEARNED, "--examples", examples)["metrics"]["photos"] == 2
    assert class_names(data, "orbit") == {"dish"}
    examples.write_text(examples.read_text().replace("dish", "radio"))
    run(flight, *LEARNED)
    assert class_names(data, "orbit") == {"radio"}
    assert run(flight, *LEARNED, "--examples", "")["metrics"]["photos"] == 3
    assert class_names(data, "orbit") == {"component"}
    assert not network_calls


def test_examples_carry_to_another_flight_and_outlive_gc(data, examples, tmp_path, run, towerseg, network_calls):
    write_flight(tmp_path / "other", count=1, size_wh=(320, 240), seed=1)
    assert run(tmp_path / "other", *LEARNED, "--examples", examples)["metrics"]["photos"] == 1
    assert class_names(data, "other") == {"dish"}
    (data / "registry" / "orbit.json").unlink()
    assert towerseg("gc", "--yes").exit_code == 0
    network_calls.clear()
    run(tmp_path / "other", *LEARNED)
    assert not network_calls
