"""What a change costs, counted in calls of the real adapters, and that cached results equal fresh ones."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

ONE_PHOTO = {"saliency": 1, "depth": 1, "embed": 1, "propose": 1}


def computed(report):
    return {asset: counts["computed"] for asset, counts in report["assets"].items() if counts["computed"]}


def exported(data):
    return {name: (data / "exports/orbit" / name).read_text() for name in ("instances.json", "metrics.json")}


@pytest.fixture
def done(run, flight, network_calls):
    """The flight after a first run."""
    run(flight)
    assert network_calls == dict.fromkeys(ONE_PHOTO, 3)
    network_calls.clear()
    return flight


def mirrored(source, target):
    with Image.open(source) as image:
        image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(target, "JPEG", quality=50)


def replace_keeping_size_and_time(path, source):
    before = path.stat()
    mirrored(source, path)
    path.write_bytes(path.read_bytes().ljust(before.st_size, b"\0"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_a_second_run_computes_nothing_and_needs_neither_torch_nor_photos(done, data):
    script = f"""
import sys
from sd_assets.cli.main import app
opened = []
sys.addaudithook(lambda event, args: opened.append(str(args[0])) if event == "open" else None)
app(["run", {str(done)!r}, "--data", {str(data)!r}, "--json"], standalone_mode=False)
assert "torch" not in sys.modules
assert not [path for path in opened if path.startswith({str(done)!r}) and path.endswith(".jpg")]
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert output.returncode == 0, output.stderr
    assert computed(json.loads(output.stdout)["flights"]["orbit"]) == {}


def test_thresholds_recompute_only_what_follows_them(done, run, data, network_calls):
    first = exported(data)

    changed = computed(run(done, "--set", "refine.min_depth=255", "--set", "refine.min_score=1"))
    assert changed["refined_boxes"] == 3
    assert "candidate_boxes" not in changed
    assert not network_calls
    assert exported(data) != first

    assert computed(run(done, "--set", "prior.depth_threshold=200"))["priors"] == 3
    assert not network_calls.keys() & {"saliency", "depth"}

    network_calls.clear()
    assert computed(run(done)) == {}
    assert not network_calls
    assert exported(data) == first

    changed = computed(run(done, "--set", "refine.min_score=1e-30"))
    assert "refined_boxes" in changed
    assert "masks" not in changed, "a threshold that changes no box stops there"


def test_only_new_pixels_meet_the_models_and_the_result_equals_a_fresh_one(done, run, data, tmp_path, network_calls):
    def calls_of_a_run(flight=done):
        network_calls.clear()
        run(flight)
        return network_calls

    mirrored(done / "photo_001.jpg", done / "same size.jpg")
    assert calls_of_a_run() == ONE_PHOTO

    replace_keeping_size_and_time(done / "photo_002.jpg", done / "photo_003.jpg")
    assert calls_of_a_run() == ONE_PHOTO

    (done / "photo_003.jpg").rename(done / "renamed.jpg")
    shutil.copy(done / "photo_001.jpg", done / "copy.jpg")
    (tmp_path / "archive").mkdir()
    moved = done.rename(tmp_path / "archive/orbit")
    assert not calls_of_a_run(moved)

    labels = json.loads((moved / "labels.json").read_text())
    (moved / "labels.json").write_text(json.dumps(labels | {"annotations": labels["annotations"][:2]}))
    assert not calls_of_a_run(moved)

    cached = exported(data)
    dataset = json.loads(cached["instances.json"])
    names = {image["file_name"] for image in dataset["images"]}
    assert names == {"copy.jpg", "photo_001.jpg", "photo_002.jpg", "renamed.jpg", "same size.jpg"}
    shapes = {annotation["segmentation"]["counts"] for annotation in dataset["annotations"]}
    assert len(shapes) >= 4, "photos must differ in their masks, or one's result could pass for another's"
    for folder in ("store", "exports"):
        shutil.rmtree(data / folder)
    assert calls_of_a_run(moved) == dict.fromkeys(ONE_PHOTO, 4)
    assert exported(data) == cached
