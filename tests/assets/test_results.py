import shutil

import numpy as np
import pytest
from PIL import ExifTags, Image
from pycocotools.coco import COCO

from sd_assets.results import load_results
from sd_resources.errors import InputError


@pytest.mark.filterwarnings("ignore:__array__:DeprecationWarning")
def test_results_are_read_by_name_or_from_a_folder_alone(run, flight, data, tmp_path):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2025:06:01 09:30:00"
    Image.open(flight / "photo_001.jpg").save(flight / "photo_001.jpg", exif=exif)
    (flight / "broken.jpg").write_bytes(b"no photo")
    run(flight, "--set", "refine.max_containment=0.9", status=1)
    by_name = load_results("orbit", data=data).table()
    folder = (data / "exports/orbit").rename(tmp_path / "sent")
    shutil.rmtree(data)

    results, dataset = load_results(str(folder)), COCO(folder / "instances.json")
    table, annotations = results.table(), list(dataset.anns.values())
    assert table.equals(by_name)
    assert table["score"].tolist() == [each["score"] for each in annotations] != []
    assert set(table[table["photo"] == "photo_001.jpg"]["taken_at"]) == {"2025-06-01T09:30:00"}
    masks = [mask for photo in results.photos for mask in results.masks(photo)]
    assert np.array_equal(masks, [dataset.annToMask(each) for each in annotations])
    assert results.info["settings"]["refine"]["max_containment"] == 0.9
    with pytest.raises(InputError, match=r"broken\.jpg.*damaged"):
        results.masks("broken.jpg")


def test_missing_or_foreign_results_are_refused(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        load_results("orbit", data=tmp_path)
    (tmp_path / "instances.json").write_text('{"images": []}')
    with pytest.raises(InputError, match="not as towerseg wrote it"):
        load_results(tmp_path)
