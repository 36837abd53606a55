from pathlib import Path

import supervision as sv
import yaml
from scipy.ndimage import binary_dilation

from tests.assets.shapes import SIZE, rectangles


def test_supervision_reads_the_same_masks(results, export):
    folder = export("yolo", results)
    dataset = sv.DetectionDataset.from_yolo(*(str(folder / name) for name in ("images", "labels", "data.yaml")))
    for photo, instances in results:
        loaded = dataset.annotations[str(folder / "images" / f"{Path(photo.name).stem}.jpg")]
        assert tuple(dataset.classes[index] for index in loaded.class_id) == instances.classes
        for row, mask in enumerate(instances.masks):
            # supervision also paints the outline itself: a rim of one pixel, and the slit of 6 between two parts.
            ours = mask.to_dense(SIZE)
            assert loaded.mask[row][ours].all()
            assert (loaded.mask[row] & ~binary_dilation(ours, [[1, 1, 1]] * 3)).sum() <= 6


def test_class_names_stay_text(make_photo, export):
    names = sorted(["no", "1", "a: [b\ndownload: c", "天线"])
    folder = export("yolo", [(make_photo("a.jpg"), rectangles([(0, 0, 5, 5)] * 4, classes=names))])
    assert list(yaml.safe_load((folder / "data.yaml").read_text())["names"].values()) == names
