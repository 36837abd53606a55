"""A flight and the store on S3, against a local server."""

import json
import os

import pytest
from moto.server import ThreadedMotoServer
from s3fs import S3FileSystem

from tests.snapshots import exported

KEY_ID, SECRET = "DUMMYKEYID4TESTS", "dummy-secret-for-tests"


@pytest.fixture
def s3(monkeypatch):
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://{}:{}".format(*server.get_host_and_port()))
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    S3FileSystem.clear_instance_cache()
    yield S3FileSystem(skip_instance_cache=True, use_listings_cache=False)
    S3FileSystem.clear_instance_cache()
    server.stop()


@pytest.fixture
def data(new_data):
    return new_data(store="s3://team/store")


def test_a_flight_and_a_store_on_s3(s3, data, towerseg, run, rendered_flight, undisturbed, monkeypatch):
    s3.mkdir("team")
    s3.put(str(rendered_flight), "team/orbit", recursive=True)
    first = towerseg("run", "s3://team/orbit", "--verbose")
    assert first.exit_code == 0, first.output
    assert exported(data) == exported(undisturbed)
    assert not (data / "store").exists()

    stored = s3.cat(s3.find("team/store"))
    local = [file.read_bytes() for file in data.rglob("*") if file.is_file()]
    for content in [first.output.encode(), *map(str.encode, stored), *stored.values(), *local]:
        assert KEY_ID.encode() not in content
        assert SECRET.encode() not in content

    s3.rm([key for key in stored if "/scored_boxes/" in key and not key.endswith("zarr.json")])
    assert run("s3://team/orbit", "--set", "refine.min_score=1")["assets"]["refined_boxes"]["computed"] == 3
    assert stored.keys() <= set(s3.find("team/store"))

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "rotated")
    S3FileSystem.clear_instance_cache()
    assert not any(counts["computed"] for counts in run("s3://team/orbit")["assets"].values())
    assert json.loads(towerseg("gc", "--yes", "--json").stdout)["unused"]["refined_boxes"] == 3
    assert set(s3.find("team/store")) == stored.keys()


def test_a_missing_bucket_is_one_line(s3, data, towerseg, rendered_flight):
    (data / "towerseg.toml").write_text("deployment.store = 's3://absent/store'")
    result = towerseg("run", rendered_flight)
    assert result.exit_code == 2
    assert "The store s3://absent/store cannot be made" in result.stderr
