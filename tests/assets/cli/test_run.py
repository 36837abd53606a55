import json
import shutil

import pytest
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO


def test_a_flight_gives_a_coco_data_set_and_scores(towerseg, flight, data):
    result = towerseg("run", flight)
    assert result.exit_code == 0
    assert "Mask scores on 3 photos" in result.stdout
    assert result.stdout.splitlines()[-2].endswith(str(data / "exports/orbit/report.html"))

    dataset = COCO(data / "exports/orbit/instances.json")
    assert dataset.anns
    for annotation in dataset.anns.values():
        assert coco_mask.toBbox(annotation["segmentation"]).tolist() == annotation["bbox"]
        assert 0 <= annotation["score"] <= 1
    assert len(json.loads((data / "exports/orbit/metrics.json").read_text())["photos"]) == 3


def test_a_corrupt_photo_is_named_left_out_and_counted_as_missed(towerseg, run, flight):
    path = flight / "photo_002.jpg"
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])

    result = towerseg("run", flight)
    assert result.exit_code == 1
    assert "photo_002.jpg" in result.output
    report = run(flight, status=1)
    assert report["assets"]["masks"]["reused"] == 2
    assert (report["metrics"]["photos"], report["metrics"]["failed_photos"]) == (3, 1)

    path.write_bytes(whole)
    assert run(flight)["metrics"]["failed_photos"] == 0


def test_a_flight_without_labels_says_that_it_has_no_scores(towerseg, flight):
    (flight / "labels.json").unlink()
    result = towerseg("run", flight, "--sample", "1")
    assert result.exit_code == 0
    assert "No scores" in result.stdout


def test_only_listed_photos_are_scored_and_the_label_path_is_remembered(run, flight, tmp_path):
    labels = json.loads((flight / "labels.json").read_text())
    labels["images"] = labels["images"][:1]
    labels["annotations"] = [each | {"segmentation": []} for each in labels["annotations"] if each["image_id"] == 1]
    (tmp_path / "boxes.json").write_text(json.dumps(labels))

    for arguments in (["--labels", tmp_path / "boxes.json"], []):
        metrics = run(flight, *arguments)["metrics"]
        assert (metrics["photos"], metrics["basis"]) == (1, "boxes")
    assert run(flight, "--labels", "")["metrics"]["photos"] == 3


def test_a_sample_is_scored_on_its_own_photos(run, flight):
    metrics = run(flight, "--sample", "2")["metrics"]
    assert (metrics["photos"], metrics["failed_photos"]) == (2, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nowhere"], "is not a folder"),
        (["empty"], "holds no JPEG"),
        (["orbit", "--set", "refine.min_scor=0.2"], "Did you mean refine.min_score?"),
        (["orbit", "--set", "refine.min_score=2"], "refine.min_score cannot be"),
        (["orbit", "--preset", "papr"], "Did you mean paper?"),
        (["orbit", "--labels", "nowhere.json"], "does not exist"),
        (["orbit", "--labels", "other.json"], "no label matches a photo"),
        (["orbit", "--examples", "other.json"], "no label matches a photo"),
        (["orbit", "--set", "segmenter.weights=./nowhere"], "nowhere"),
        (["orbit", "--name", ".."], "--name"),
    ],
)
def test_wrong_input_gets_one_line_before_any_model_runs(
    towerseg, flight, tmp_path, monkeypatch, network_calls, arguments, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "other.json").write_text(json.dumps({"images": [{"id": 1, "file_name": "x.jpg"}], "annotations": []}))

    result = towerseg("run", *arguments)
    assert result.exit_code == 2
    [line] = result.stderr.splitlines()
    assert message in line
    assert not network_calls


@pytest.mark.parametrize("same_mount_point", [False, True])
def test_another_card_under_a_taken_name_overwrites_nothing(towerseg, run, flight, data, tmp_path, same_mount_point):
    run(flight, "--sample", "1")
    before = (data / "exports/orbit/instances.json").read_bytes()
    card = flight if same_mount_point else tmp_path / "card" / "orbit"
    shutil.rmtree(card, ignore_errors=True)
    card.mkdir(parents=True)
    Image.new("RGB", (320, 240), "teal").save(card / "photo_001.jpg")

    result = towerseg("run", card)
    assert result.exit_code == 2
    assert "--name" in result.stderr
    run(card, "--name", "../second")
    assert (data / "exports/second/instances.json").exists()
    assert (data / "exports/orbit/instances.json").read_bytes() == before


def test_exports_inside_a_flight_are_not_taken_for_photos(run, flight, data):
    shutil.copy(flight / "photo_001.jpg", data)
    run(data)
    assert run(data)["assets"]["photos"]["reused"] == 1
