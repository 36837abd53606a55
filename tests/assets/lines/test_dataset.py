import base64
import json

import cv2
import numpy as np
import pytest

from sd_assets.graph.flight_run import no_progress
from sd_assets.lines.classes import label_map
from sd_assets.lines.dataset import load_dataset
from sd_resources.data_folder import DataFolder
from sd_resources.errors import InputError
from sd_resources.models.lines.scores import VOID
from sd_resources.settings.lines import DatasetSettings
from tests.assets.lines.wires import CABLE, TOWER, render_wires, write_wires


@pytest.fixture
def load(tmp_path):
    def call(source, **settings):
        return load_dataset(DataFolder(tmp_path / "data"), DatasetSettings(source=str(source), **settings), no_progress)

    return call


def map_of(dataset, name):
    return label_map(dataset.labels[name], dataset.classes)


def write_labelme(folder, number, scale=1, embedded=False):
    """A wire across a tower, and a void corner. The labels may have been drawn on a larger copy."""
    boxes = {"Cable": (0, 30, 96, 34), "tower_lattice": (40, 10, 60, 64), "void": (0, 0, 8, 8), "car": (70, 50, 80, 60)}
    shapes = [
        {"label": label, "points": (np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]) * scale).tolist()}
        for label, (x0, y0, x1, y1) in boxes.items()
    ]
    jpeg = cv2.imencode(".jpg", render_wires(number)[0])[1].tobytes()
    sheet = {"imagePath": f"{number}.jpg", "imageWidth": 96 * scale, "imageHeight": 64 * scale, "shapes": shapes}
    sheet["imageData"] = base64.b64encode(jpeg).decode() if embedded else None
    folder.mkdir(exist_ok=True)
    (folder / f"{number}.json").write_text(json.dumps(sheet))
    if not embedded:
        (folder / f"{number}.jpg").write_bytes(jpeg)


def test_masks_are_read_as_they_were_drawn(load, tmp_path):
    dataset = load(write_wires(tmp_path / "wires"))
    assert dataset.classes == ("cable", "tower")
    assert dataset.index.notes["photos"] == {"train": 8, "validation": 1, "test": 1}
    np.testing.assert_array_equal(map_of(dataset, "frame3.png"), render_wires(3)[1])


def test_in_black_and_white_masks_white_is_the_first_class(load, tmp_path):
    folder = write_wires(tmp_path / "wires", 3)
    for number in range(3):
        cv2.imwrite(str(folder / f"masks/frame{number}.png"), (render_wires(number)[1] == CABLE) * np.uint8(255))
    dataset = load(folder)
    assert dataset.classes == ("cable",)
    np.testing.assert_array_equal(map_of(dataset, "frame1.png"), render_wires(1)[1] == CABLE)


def test_labelme_as_ttpla_publishes_it(load, tmp_path):
    for number, options in enumerate([{}, {"scale": 4}, {"embedded": True}]):
        write_labelme(tmp_path / "set", number, **options)
    dataset = load(tmp_path / "set")
    assert dataset.index.notes["as_background"] == ["car"]
    for name in ("0.jpg", "1.jpg", "2.jpg"):
        assert map_of(dataset, name)[[32, 50, 3, 55], [50, 50, 3, 75]].tolist() == [CABLE, TOWER, VOID, 0]


def test_a_class_that_the_labels_lack_is_named(load, tmp_path):
    for number in range(3):
        write_labelme(tmp_path / "set", number)
    with pytest.raises(InputError, match=r"class insulator\. They have Cable, car"):
        load(tmp_path / "set", classes="cable,insulator")


def test_labels_that_fit_no_photo_are_named(load, tmp_path, caplog):
    for number in range(4):
        write_labelme(tmp_path / "set", number)
    (tmp_path / "set/3.jpg").unlink()
    assert load(tmp_path / "set").index.notes["unmatched"] == ["3.json"]
    assert "fit no photo are left out (1): 3.json" in caplog.text
    for photo in (tmp_path / "set").glob("*.jpg"):
        photo.unlink()
    with pytest.raises(InputError, match=r"No label file in .* fits a photo"):
        load(tmp_path / "set")


@pytest.mark.parametrize(("mask", "cause"), [(np.zeros((9, 9)), "is 9×9"), (np.full((64, 96), 7), "the value 7")])
def test_a_wrong_mask_is_named(load, tmp_path, mask, cause):
    cv2.imwrite(str(write_wires(tmp_path / "wires", 3) / "masks/frame1.png"), mask.astype(np.uint8))
    with pytest.raises(InputError, match=rf"frame1\.png .*{cause}"):
        load(tmp_path / "wires")
