import base64
import csv
import io
import shutil

import dagster as dg
import pytest
import tomlkit
from PIL import Image

from sd_assets.checks import CHECKS
from sd_assets.cli.options import make_request
from sd_assets.definitions import FLIGHT_JOB, build_definitions
from sd_assets.graph import metadata
from sd_assets.graph.instance import open_instance
from sd_assets.pipeline import STEPS

FROM_MASKS = {"masks", "evaluation", "exports", "report", "summary"}


def specs_of(data):
    return {spec.key.to_user_string(): spec for spec in build_definitions(make_request(data)).resolve_all_asset_specs()}


def latest_metadata(instance, asset):
    event = instance.get_latest_materialization_event(dg.AssetKey(asset))
    return {name: each.value for name, each in event.asset_materialization.metadata.items()}


def test_the_graph_is_described_and_its_job_holds_every_check(data):
    definitions, specs = build_definitions(make_request(data)), specs_of(data)
    dg.Definitions.validate_loadable(definitions)
    assert all(specs[name].description and specs[name].kinds and specs[name].partitions_def for name in STEPS)
    checks = definitions.resolve_job_def(FLIGHT_JOB).asset_layer.asset_graph.asset_check_keys
    assert {key.name for key in checks} == {check.name for check in CHECKS}


@pytest.mark.parametrize(
    ("edit", "unsynced"),
    [
        ({"checks": {"floors": {"map": 0.5}}}, set()),
        ({"exports": {"formats": ["csv"]}}, {"exports", "report"}),
        ({"refine": {"min_score": 0.5}}, {"refined_boxes", *FROM_MASKS}),
        ({"flights": {"orbit": {"refine": {"min_score": 0.5}}}}, {"refined_boxes", *FROM_MASKS}),
    ],
)
def test_an_edit_gives_exactly_the_downstream_assets_a_new_version(data, tiny_settings, edit, unsynced):
    before = specs_of(data)
    (data / "towerseg.toml").write_text(tomlkit.dumps(tiny_settings | edit))
    assert {name for name, spec in specs_of(data).items() if spec.code_version != before[name].code_version} == unsynced


def test_metadata_and_the_summary(run, flight, data, tmp_path, monkeypatch):
    scores = run(flight)["metrics"]
    twin = shutil.copytree(flight, tmp_path / "twin")
    # The same pictures are never drawn twice.
    monkeypatch.delattr(metadata, "step_sheet")
    run(twin)

    request = make_request(data)
    with open_instance(request.data) as instance:
        shown = latest_metadata(instance, "refined_boxes")
        assert (shown["computed"], shown["reused"], shown["failed"]) == (0, 3, 0)
        assert shown["settings"]["settings"]["min_score"] == 0
        sheet = Image.open(io.BytesIO(base64.b64decode(shown["preview"].partition("base64,")[2].rstrip(")"))))
        assert sheet.width == metadata.SHEET_SIDE
        assert latest_metadata(instance, "evaluation")["dice"] == scores["dice"]

        assert dg.materialize([build_definitions(request).resolve_assets_def("summary")], instance=instance).success
        assert latest_metadata(instance, "summary")["dice"] == pytest.approx(scores["dice"])
    rows = csv.DictReader((data / "summary.csv").read_text("utf-8-sig").splitlines())
    assert [(row["flight"], row["photos"]) for row in rows] == [("orbit", "3"), ("twin", "3"), ("all flights", "6")]
