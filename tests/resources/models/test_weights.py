"""Downloads, from a stand-in for the hub on this machine."""

import hashlib
import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
from huggingface_hub import constants

from sd_resources.errors import ModelError
from sd_resources.models.registry import fetch, identity
from sd_resources.models.weights import Download
from sd_resources.settings import ModelChoice

COMMIT = "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        path, files = self.path.split("?")[0], self.server.files
        status, body, headers = 200, b"", {"X-Repo-Commit": COMMIT}
        if "/absent" in path:
            status, headers = 404, {"X-Error-Code": "RepoNotFound"}
        elif "/tree/" in path:
            listing = [{"type": "file", "path": name, "size": len(data), "oid": name} for name, data in files.items()]
            body = json.dumps(listing).encode()
        elif path.startswith("/api/"):
            body = json.dumps({"id": "us/depth", "sha": COMMIT}).encode()
        elif "/gated" in path:
            status, headers = 401, {"X-Error-Code": "GatedRepo"}
        else:
            body = files[path.rsplit("/", 1)[1]]
            headers["ETag"] = hashlib.sha1(body).hexdigest()
        self.send_response(status)
        for header in (headers | {"Content-Length": len(body)}).items():
            self.send_header(*header)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.INFO, "towerseg")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        server.files = {file.name: file.read_bytes() for file in tiny["dpt"].iterdir()} | {"spare.bin": b"spare"}
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", server.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def announcements(caplog):
    return [record.message for record in caplog.records if record.name == "towerseg"]


def test_a_hub_model_is_announced_and_downloaded_once(hub, caplog):
    choice = ModelChoice(kind="dpt", weights="us/depth")
    assert identity("depth", choice) == f"dpt us/depth@{COMMIT} reduced"
    folder = fetch("depth", choice)
    assert {file.name for file in folder.iterdir()} == set(hub.files) - {"spare.bin"}

    hub.requests.clear()
    assert (fetch("depth", choice), identity("depth", choice)) == (folder, f"dpt us/depth@{COMMIT} reduced")
    assert hub.requests == []
    assert announcements(caplog) == ["Downloading us/depth (0 MB), this once"]


def test_an_interrupted_download_is_finished(hub):
    choice = ModelChoice(kind="dpt", weights="us/depth")
    file = fetch("depth", choice) / "preprocessor_config.json"
    file.unlink()
    fetch("depth", choice)
    assert file.exists()


@pytest.mark.parametrize(("name", "way_out"), [("us/gated", "ask for access"), ("us/absent", "check the name")])
def test_a_model_that_cannot_be_had_says_what_to_do(hub, name, way_out):
    with pytest.raises(ModelError, match=rf"\AThe model {name} .*{way_out}.*path of a copy\Z"):
        fetch("depth", ModelChoice(kind="dpt", weights=name))


def test_offline_a_pinned_model_has_a_name_but_no_files(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert identity("depth", ModelChoice(kind="dpt")).startswith("dpt Intel/dpt-large@")
    with pytest.raises(ModelError, match="Intel/dpt-large could not be downloaded"):
        fetch("depth", ModelChoice(kind="dpt"))


def test_a_published_file_is_downloaded_once_and_only_kept_if_its_checksum_fits(hub, caplog):
    download = Download(f"{hub.url}/spare.bin", hashlib.md5(b"spare").hexdigest())
    hub.files["spare.bin"] = b"login page"
    with pytest.raises(ModelError, match="checksum"):
        download.fetch()

    hub.files["spare.bin"] = b"spare"
    assert download.fetch().read_bytes() == download.fetch().read_bytes() == b"spare"
    assert len(hub.requests) == len(announcements(caplog)) == 2
