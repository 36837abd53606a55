"""The paper's presets through the whole graph, on small seeded models."""

import json

import pytest

from tests.assets.studies.findable import label_own_masks, searched_and_evaluated


@pytest.fixture
def paper_weights(data, tiny_weights):
    """Puts the weights that both presets share in towerseg.toml, and gives each preset's setting for its detector."""
    kinds = {"saliency": "transparent-background", "depth": "depth-anything", "segmenter": "sam"}
    lines = [f"{role}.weights = '{tiny_weights[kind]}'\n" for role, kind in kinds.items()]
    (data / "towerseg.toml").write_text("".join(lines))
    detectors = {"paper": "grounding-dino", "paper-sam3": "sam3"}
    return {preset: f"detector.weights={tiny_weights[kind]}" for preset, kind in detectors.items()}


@pytest.mark.parametrize(("preset", "embeds"), [("paper", True), ("paper-sam3", False)])
def test_a_preset_runs_from_photos_to_exports(towerseg, flight, data, paper_weights, network_calls, preset, embeds):
    result = towerseg("run", flight, "--preset", preset, "--set", paper_weights[preset], "--json")
    report = json.loads(result.stdout)["flights"]["orbit"]
    assert not any(counts["failed"] for counts in report["assets"].values())
    assert [network_calls[name] for name in ("saliency", "depth", "detect", "embed")] == [3, 3, 3, 3 * embeds]
    annotations = json.loads((data / "exports/orbit/instances.json").read_text())["annotations"]
    assert report["metrics"]["predicted"] == len(annotations) > 0
    assert (report["metrics"]["basis"], report["metrics"]["photos"]) == ("masks", 3)


def test_one_ablation_gives_the_papers_tables(towerseg, flight, paper_weights, network_calls):
    options = [
        part for preset, text in paper_weights.items() for part in ("--preset", preset, "--set", f"{preset}:{text}")
    ]
    result = towerseg("ablate", flight, *options, "--sample", 1, "--json")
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


def test_a_missing_model_of_the_last_preset_stops_the_ablation_at_once(towerseg, flight, paper_weights, network_calls):
    settings = ["--set", f"paper:{paper_weights['paper']}", "--set", f"paper-sam3:detector.weights={flight}/gone"]
    result = towerseg("ablate", flight, "--preset", "paper", "--preset", "paper-sam3", *settings)
    assert (result.exit_code, network_calls) == (2, {})
    assert "gone" in result.stderr


def test_tuning_scores_boxes_by_the_masks_that_they_would_get(towerseg, flight, data, paper_weights):
    label_own_masks(data, flight, "preset=paper", paper_weights["paper"], "refine.enabled=false")
    result = towerseg("tune", "--preset", "paper", "--set", paper_weights["paper"], "--depth-values", 2, "--json")
    searched, evaluated = searched_and_evaluated(json.loads(result.stdout))
    assert searched == evaluated
    assert searched["chosen"] > searched["current"]
