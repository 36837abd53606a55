import csv

import dagster as dg
import pytest

from sd_assets.cli.options import make_request
from sd_assets.definitions import build_definitions
from sd_assets.graph.instance import open_instance
from sd_resources.data_folder import DataFolder
from sd_resources.flights.sample import write_flight
from tests.assets.studies.findable import label_own_masks


def test_variants_share_saliency_and_depth_and_are_kept_and_shown(study, towerseg, flight, data, network_calls):
    labelled = len(label_own_masks(data, flight)["annotations"])
    rows = study("ablate", flight)["rows"]
    assert [(row["conditioning"], row["refinement"]) for row in rows] == [
        (conditioning, refinement)
        for conditioning in ("none", "saliency", "saliency+depth")
        for refinement in ("off", "on")
    ]
    assert (network_calls["saliency"], network_calls["depth"]) == (3, 3)
    assert (rows[5]["labelled"], rows[5]["recall"]) == (labelled, 1)
    assert rows[4]["predicted"] > rows[5]["predicted"]
    assert not (data / "exports/orbit").exists()

    with (data / "exports/+studies/ablation.csv").open(encoding="utf-8-sig") as file:
        assert [int(row["predicted"]) for row in csv.DictReader(file)] == [row["predicted"] for row in rows]
    with open_instance(DataFolder(data)) as instance:
        shown = instance.get_latest_materialization_event(dg.AssetKey("ablation")).asset_materialization
    assert "| orbit | open | saliency+depth | on |" in shown.metadata["table"].value

    network_calls.clear()
    assert towerseg("gc", "--yes").exit_code == 0
    assert "semantic IoU" in towerseg("ablate").stdout
    assert not network_calls


def test_materialize_all_launches_no_study(data):
    graph = build_definitions(make_request(data)).resolve_asset_graph()
    assert graph.unexecutable_asset_keys == {dg.AssetKey("ablation"), dg.AssetKey("tuning")}


def test_flights_are_pooled_and_a_failed_photo_is_named(study, flight, tmp_path):
    write_flight(tmp_path / "other", count=1, size_wh=(200, 160))
    broken = min(flight.glob("*.jpg"))
    broken.write_bytes(b"no photo")
    result = study("ablate", flight, tmp_path / "other", "--sample", 1, status=1)
    assert list(result["failed"]) == [f"orbit/{broken.name}"]
    counts = {(row["flight"], row["photos"], row["failed_photos"]) for row in result["rows"]}
    assert counts == {("orbit", 1, 1), ("other", 1, 0), ("(all)", 2, 1)}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ablate"], "No known flight has labels"),
        (["tune", "nowhere"], "There is no flight nowhere"),
        (["ablate", "FLIGHT", "--preset", "papr"], "Did you mean paper?"),
        (["ablate", "FLIGHT", "--set", "paper:refine.min_score=0.1"], "Add --preset paper"),
        (["ablate", "FLIGHT"], "orbit has no labelled photo"),
    ],
)
def test_a_wrong_call_gets_one_line_before_any_model_runs(towerseg, flight, network_calls, arguments, message):
    (flight / "labels.json").unlink()
    result = towerseg(*(flight if each == "FLIGHT" else each for each in arguments))
    assert (result.exit_code, network_calls) == (2, {})
    assert message in result.stderr.splitlines()[-1]
