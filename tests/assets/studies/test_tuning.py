import json
from functools import partial

import dagster as dg

from sd_assets.cli.options import make_request
from sd_assets.cli.running import register
from sd_assets.graph.instance import open_instance
from sd_assets.studies.search import current_values
from sd_resources.data_folder import DataFolder
from tests.assets.studies.findable import label_own_masks, searched_and_evaluated


def relabel(flight, coco, annotations):
    (flight / "labels.json").write_text(json.dumps(coco | {"annotations": annotations}))


def test_the_search_reports_the_f1_of_evaluation_and_writes_only_when_asked(
    study, towerseg, flight, data, network_calls
):
    label_own_masks(data, flight, "refine.enabled=false")
    settings = (data / "towerseg.toml").read_bytes()
    network_calls.clear()
    result = study("tune", "--depth-values", 2)
    searched, evaluated = searched_and_evaluated(result)
    assert (result["objective"], searched) == ("f1", evaluated)
    assert searched["chosen"] >= searched["current"] > 0
    assert (network_calls["saliency"], network_calls["depth"]) == (0, 0)
    assert (data / "towerseg.toml").read_bytes() == settings

    assert json.loads((data / "exports/+studies/tuning.json").read_text())["split"] == result["split"]
    assert (data / "exports/+studies/tuning.png").read_bytes().startswith(b"\x89PNG")
    with open_instance(DataFolder(data)) as instance:
        shown = instance.get_latest_materialization_event(dg.AssetKey("tuning")).asset_materialization
    assert "data:image/png" in shown.metadata["plot"].value

    written = towerseg("tune", flight, "--depth-values", 2, "--write")
    assert "at most 6 detector passes over 3 photos" in written.stderr
    assert current_values(DataFolder(data).settings_file.settings_for("orbit")) == result["chosen"]


def test_test_labels_cannot_change_the_choice_and_boxes_are_enough(study, flight, data):
    coco = label_own_masks(data, flight)
    tune = partial(study, "tune", "--depth-values", 1, "--set", "refine.min_score=1")
    first = tune()
    assert first["chosen"] != first["current"]
    [name] = first["split"]["validation"]["orbit"]
    [shown] = [image["id"] for image in coco["images"] if image["file_name"] == name]
    own = [each for each in coco["annotations"] if each["image_id"] == shown]
    boxes = [each | {"segmentation": []} for each in coco["annotations"] if each not in own]

    relabel(flight, coco, own + boxes[:1])
    second = tune()
    assert second["scores"]["test"] != first["scores"]["test"]
    assert all(second[key] == first[key] for key in ("chosen", "objective", "validation_f1", "effects"))

    relabel(flight, coco, [own[0] | {"segmentation": []}, *boxes])
    third = tune()
    searched, evaluated = searched_and_evaluated(third)
    assert (third["objective"], searched) == ("loose_f1", evaluated)
    assert searched["chosen"] > searched["current"]


def test_example_photos_are_in_neither_set(study, flight, data, tmp_path):
    coco = json.loads((flight / "labels.json").read_text())
    example, validation, test = sorted(coco["images"], key=lambda image: image["file_name"])
    annotations = [each for each in coco["annotations"] if each["image_id"] == example["id"]]
    (tmp_path / "shown").mkdir()
    (tmp_path / "shown/examples.json").write_text(json.dumps(coco | {"annotations": annotations}))
    register(make_request(data), [str(flight)], examples=str(tmp_path / "shown/examples.json"))
    split = study("tune", "--depth-values", 1)["split"]
    assert split == {"validation": {"orbit": [validation["file_name"]]}, "test": {"orbit": [test["file_name"]]}}
