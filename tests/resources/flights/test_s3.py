import cv2
import numpy as np
import pytest
from moto.server import ThreadedMotoServer
from s3fs import S3FileSystem
from upath import UPath

from sd_resources.errors import InputError
from sd_resources.flights.decoding import decode
from sd_resources.flights.finding import list_folder, stamp_of
from sd_resources.flights.labels import find_labels, labels_stamp, photo_folders, read_labels
from sd_resources.flights.photos import inspect_photo

JPEG = cv2.imencode(".jpg", np.full((20, 40, 3), 255, np.uint8))[1].tobytes()


@pytest.fixture
def bucket(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "testing")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "testing")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    S3FileSystem.clear_instance_cache()
    S3FileSystem().mkdir("inputs")
    yield UPath("s3://inputs")
    S3FileSystem.clear_instance_cache()
    server.stop()


def test_a_flight_and_its_labels_on_s3(bucket):
    flight, name = bucket / "flight", "images/é #1?.JPG"
    for key in (name, "data/b.jpg", ".hidden/c.jpg", "a.MP4"):
        (flight / key).write_bytes(JPEG)
    (bucket / "flight2/d.jpg").write_bytes(JPEG)
    (flight / "labels/é #1?.txt").write_text("0 0.5 0.5 0.5 0.5")
    (flight / "data.yaml").write_text("names: [radio]")

    listing = list_folder(flight, exclude=[flight / "data", bucket])
    assert (listing.photos, listing.skipped) == ({name: stamp_of(flight / name)}, {"videos": 1})
    assert decode(inspect_photo(name, str(flight / name))).shape == (20, 40, 3)
    labels = read_labels(flight / "labels", {name: (40, 20)}).photos[name]
    assert (labels.classes, labels.xyxy.tolist()) == (("radio",), [[10, 5, 30, 15]])
    assert find_labels(flight) is None
    assert photo_folders(flight / "labels") == [flight / "labels", flight / "images"]

    stamp = labels_stamp(flight / "labels")
    another_client = S3FileSystem(skip_instance_cache=True)
    another_client.pipe({"inputs/flight/data.yaml": b"names: [panel]", "inputs/flight/new.jpg": JPEG})
    assert labels_stamp(flight / "labels") != stamp
    assert "new.jpg" in list_folder(flight).photos
    with pytest.raises(InputError, match="not a folder"):
        list_folder(bucket / "absent")
