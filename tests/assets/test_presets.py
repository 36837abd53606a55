"""The paper's presets through the whole graph, on small seeded models."""

import json

import pytest

from sd_assets.cli.options import make_request
from sd_assets.cli.running import register
from tests.assets.studies.findable import label_own_masks, searched_and_evaluated


@pytest.fixture(autouse=True)
def paper_weights(data, tiny_weights):
    shared = {"saliency": "transparent-background", "depth": "depth-anything", "segmenter": "sam"}
    lines = [
        f"presets.{preset}.{role}.weights = '{tiny_weights[kind]}'\n"
        for preset, detector in {"paper": "grounding-dino", "paper-sam3": "sam3"}.items()
        for role, kind in (shared | {"detector": detector}).items()
    ]
    (data / "towerseg.toml").write_text("".join(lines))


@pytest.mark.parametrize(("preset", "embeds"), [("paper", True), ("paper-sam3", False)])
def test_a_preset_runs_from_photos_to_exports(towerseg, flight, data, network_calls, preset, embeds):
    result = towerseg("run", flight, "--preset", preset, "--json")
    report = json.loads(result.stdout)["flights"]["orbit"]
    assert not any(counts["failed"] for counts in report["assets"].values())
    assert [network_calls[name] for name in ("saliency", "depth", "detect", "embed")] == [3, 3, 3, 3 * embeds]
    annotations = json.loads((data / "exports/orbit/instances.json").read_text())["annotations"]
    assert report["metrics"]["predicted"] == len(annotations) > 0
    assert (report["metrics"]["basis"], report["metrics"]["photos"]) == ("masks", 3)


def test_one_ablation_gives_the_papers_tables(towerseg, flight, data, network_calls):
    """The flight has examples, which the paper's presets have no use for."""
    coco = json.loads((flight / "labels.json").read_text())
    shown = [each for each in coco["annotations"] if each["image_id"] == coco["images"][-1]["id"]]
    (flight / "examples.json").write_text(json.dumps(coco | {"annotations": shown}))
    register(make_request(data), [str(flight)], examples=str(flight / "examples.json"))
    result = towerseg("ablate", flight, "--preset", "paper", "--preset", "paper-sam3", "--sample", 1, "--json")
    assert result.exit_code == 0, result.output
    rows = json.loads(result.stdout)["rows"]
    assert len(rows) == 12
    assert {
        row["method"]: (row["preset"], row["conditioning"], row["refinement"]) for row in rows if row["method"]
    } == {
        "Grounded-SAM": ("paper", "none", "off"),
        "SD-Grounded-SAM": ("paper", "saliency+depth", "on"),
        "SAM 3": ("paper-sam3", "none", "off"),
        "SD-SAM 3": ("paper-sam3", "saliency+depth", "off"),
    }
    scores = ("map", "ap75", "ap50", "recall", "precision", "matched_iou", "semantic_iou", "dice")
    assert all(0 <= row[score] <= 1 for row in rows for score in scores)
    assert [network_calls[name] for name in ("saliency", "depth", "embed")] == [1, 1, 1]
    assert 4 <= network_calls["detect"] <= 6


def test_a_missing_model_of_the_last_preset_stops_the_ablation_at_once(towerseg, flight, network_calls):
    settings = ["--set", f"paper-sam3:detector.weights={flight}/gone"]
    result = towerseg("ablate", flight, "--preset", "paper", "--preset", "paper-sam3", *settings)
    assert (result.exit_code, network_calls) == (2, {})
    assert "gone" in result.stderr


def test_a_prompt_with_no_words_is_refused_before_any_model_runs(towerseg, flight, network_calls):
    result = towerseg("run", flight, "--preset", "paper", "--set", "detector.prompt=...")
    assert (result.exit_code, network_calls) == (2, {})
    assert "detector.prompt has no words" in result.stderr


def test_tuning_scores_boxes_by_the_masks_that_they_would_get(towerseg, flight, data):
    label_own_masks(data, flight, "preset=paper", "refine.enabled=false")
    result = towerseg("tune", "--preset", "paper", "--depth-values", 2, "--json")
    searched, evaluated = searched_and_evaluated(json.loads(result.stdout))
    assert searched == evaluated
    assert searched["chosen"] > searched["current"]
