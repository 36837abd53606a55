"""`towerseg lines` on rendered wires, with one brief training for all tests."""

import json
import shutil
import signal
from functools import partial

import cv2
import dagster as dg
import numpy as np
import onnxruntime
import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from sd_assets.cli.main import app
from sd_assets.cli.options import make_request
from sd_assets.definitions import build_definitions
from sd_assets.lines.assets import build_lines
from sd_assets.results import load_results
from sd_resources.models import registry
from sd_resources.models.lines.card import read_card
from sd_resources.settings import ModelChoice
from tests.assets.graph.processes import Command, signal_after_writes
from tests.assets.lines.wires import CABLE, TOWER, render_wires, write_wires

BRIEF = ["--set", "lines.training.crop=64", "--set", "lines.training.scale=1", "--set", "lines.precision=fp32"]
TRAINING = ["--epochs", "20", "--set", "lines.training.learning_rate=0.01", *BRIEF]


@pytest.fixture(scope="module")
def wires(tmp_path_factory):
    return write_wires(tmp_path_factory.mktemp("set") / "wires")


@pytest.fixture(scope="module")
def model(tmp_path_factory, wires):
    data = tmp_path_factory.mktemp("trained")
    result = CliRunner().invoke(app, ["lines", "train", str(wires), *TRAINING, "--data", str(data)])
    assert result.exit_code == 0, result.output
    return data / "models/default.safetensors"


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def test_the_iou_rises_and_the_file_describes_itself(model):
    card = read_card(model)
    assert (card.network, card.classes, card.training.epochs) == ("tlsunet", ("cable", "tower"), 20)
    assert card.history[0].iou < 0.4 < 0.6 < max(each.iou for each in card.history)
    assert cv2.imread(str(model.with_suffix(".curves.png"))).std() > 0


def test_the_same_training_is_not_done_twice_and_a_replaced_model_is_kept(model, wires, data, towerseg):
    shutil.copytree(model.parent, data / "models")
    (data / "models/default.safetensors").write_bytes(b"from elsewhere")
    assert json.loads(towerseg("lines", "train", wires, *TRAINING, "--json").stdout)["line_model"]["reused"]
    assert (data / "models/default.safetensors").read_bytes() == model.read_bytes()
    assert b"from elsewhere" in {each.read_bytes() for each in data.glob("models/runs/*/*.safetensors")}


def test_a_killed_training_goes_on_to_the_same_result(wires, data, tmp_path):
    def history(folder, prepare=None):
        with Command(
            tmp_path / "log", "lines", "train", wires, "--epochs", 2, *BRIEF, "--data", folder, prepare=prepare
        ) as command:
            assert command.wait() == (-signal.SIGKILL if prepare else 0), command.log.read_text()
        return prepare or [(each.steps, each.loss) for each in read_card(folder / "models/default.safetensors").history]

    history(data, partial(signal_after_writes, 2, signal.SIGKILL, under="checkpoint"))
    resumed = history(data)
    assert "Going on from step" in (tmp_path / "log").read_text()
    assert resumed == history(tmp_path / "undisturbed")


def test_evaluate_scores_each_class_on_photos_that_training_never_saw(model, wires, towerseg):
    [scored] = json.loads(towerseg("lines", "evaluate", model, "--json").stdout)["models"]
    assert (scored["photos"], list(scored["classes"])) == (1, ["cable", "tower"])
    assert scored["mean"]["iou"] > 0.5
    assert min(scored["parameters"], scored["gflops"], scored["latency"]) > 0
    refused = towerseg("lines", "evaluate", model, "--dataset", wires, "--seed", 1)
    assert (refused.exit_code, "trained on every test photo" in refused.output) == (2, True)


def test_predict_tiles_a_larger_photo_names_a_broken_one_and_caches(model, data, towerseg, tmp_path):
    rgb, labels = (np.tile(each, (1, 6, 1)[: each.ndim]) for each in render_wires(99))
    (folder := tmp_path / "span").mkdir()
    cv2.imwrite(str(folder / "long.png"), rgb)
    (folder / "broken.jpg").write_bytes(b"\xff\xd8")
    command = ("lines", "predict", folder, "--model", model, "--set", "lines.tile=256", "--format", "png", "--json")
    first = towerseg(*command)
    assert (first.exit_code, "broken.jpg" in first.stderr) == (1, True)
    results = load_results(str(data / "exports/span/lines"))
    assert results.instances("long.png").classes == ("cable", "tower")
    assert min(map(iou, results.masks("long.png"), (labels == CABLE, labels == TOWER))) > 0.5

    assert towerseg("gc", "--yes").exit_code == 0
    assert json.loads(towerseg(*command).stdout)["flights"]["span"]["assets"]["line_masks"]["computed"] == 0


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not on the PATH")
def test_the_report_shows_the_classes(model, wires, data, towerseg):
    assert towerseg("lines", "predict", wires / "images", "--model", model, "--sample", 2).exit_code == 0
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("pageerror", errors.append)
        page.goto((data / "exports/images/lines/report.html").as_uri())
        expect(page.locator("#totals")).to_contain_text("With cable2")
        page.get_by_text("frame0.png").first.click()
        expect(page.locator("dialog path.shape")).to_have_count(2)
    assert not errors


def test_the_tower_class_serves_as_saliency(model, flight, run):
    rgb, labels = render_wires(99)
    finder = registry.load("saliency", ModelChoice(kind="lines", weights=str(model)))
    assert iou(finder.saliency(rgb) > 0.5, labels == TOWER) > 0.5
    report = run(flight, "--set", "saliency.kind=lines", "--set", f"saliency.weights={model}", "--sample", 1)
    assert report["assets"]["saliency_maps"]["computed"] == 1


def test_heat_is_on_the_wires(model, wires, towerseg):
    from sd_resources.models.lines.heat_maps import heat_maps
    from sd_resources.models.lines.networks import load_network

    rgb, labels = render_wires(99)
    cable, _ = heat_maps(load_network(model), rgb)
    assert cable[labels == CABLE].mean() > 2 * cable[labels == 0].mean()
    assert cv2.imread(towerseg("lines", "explain", wires / "images/frame0.png", "--model", model).stdout.strip()).any()


def test_the_onnx_file_finds_the_wires(model, towerseg):
    path = towerseg("lines", "export", "--model", model, "--width", 96, "--height", 64).stdout.splitlines()[-1]
    session, (rgb, labels) = onnxruntime.InferenceSession(path), render_wires(99)
    [[chances]] = session.run(["chances"], {"rgb": rgb[None].astype(np.float32)})
    assert iou(chances.argmax(0) == CABLE, labels == CABLE) > 0.5
    assert json.loads(session.get_modelmeta().custom_metadata_map["towerseg"])["classes"] == ["cable", "tower"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["predict", "."], "towerseg lines train"),
        (["export", "--model", "../x"], "neither a plain name"),
        (["train"], "No data set is named"),
        (["train", "nowhere"], "There is no data set"),
        (["train", ".", "--network", "vgg"], "Choose tlsunet"),
        (["train", ".", "--pretrained"], "no pretrained encoder"),
        (["train", ".", "--minutes", "0"], "never end"),
    ],
)
def test_a_wrong_call_gets_one_line(towerseg, arguments, advice):
    result = towerseg("lines", *arguments)
    assert (result.exit_code, advice in result.stderr, result.stderr.count("\n")) == (2, True, 1), result.output


def test_the_line_assets_can_run_only_once_they_have_a_data_set_or_a_model(data, wires):
    def jobs(*assignments):
        request = make_request(data, assignments=list(assignments))
        dg.Definitions.validate_loadable(dg.Definitions.merge(build_definitions(request), build_lines(request)))
        return {job.name for job in build_lines(request).jobs}

    assert not jobs()
    assert jobs(f"lines.dataset.source={wires}") == {"train_lines", "evaluate_lines", "segment_lines"}
