import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import dagster as dg
import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from sd_assets.graph.instance import open_instance
from sd_resources.data_folder import DataFolder

CHROMIUM = shutil.which("chromium")
PATIENCE_SECONDS = 240


@pytest.fixture
def served(data, flight, tmp_path):
    """`towerseg ui` on two flights, and its address."""
    for name in ("north", "south"):
        shutil.copytree(flight, data / "flights" / name)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from sd_assets.cli.main import app; app()", "ui", "--port", str(port)]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f"http://127.0.0.1:{port}" in process.stdout.readline()
            yield process, f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        page = browser.new_page(viewport={"width": 1500, "height": 950})
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        yield page


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.5)
    return result


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


@pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH")
def test_a_backfill_of_two_flights_shows_checks_and_a_preview(served, page, data):
    process, url = served
    page.goto(f"{url}/locations/towerseg/jobs/segment_flight")
    page.get_by_role("button", name="Materialize all").click()
    page.get_by_role("button", name="All", exact=True).click()
    page.get_by_role("button", name="Launch backfill").click()

    with open_instance(DataFolder(data)) as instance:
        wait_for(lambda: [run.is_finished for run in instance.get_runs()] == [True, True])
        first, second = sorted(instance.get_run_records(), key=lambda record: record.start_time)
    assert first.dagster_run.status == second.dagster_run.status == dg.DagsterRunStatus.SUCCESS
    assert first.end_time <= second.start_time, "the pool holds one run at a time"
    assert all((data / "exports" / name / "instances.json").exists() for name in ("north", "south"))

    page.goto(f"{url}/assets/priors?view=checks")
    page.get_by_text("photo_002.jpg: the prior covers 100% of the frame").wait_for()
    page.goto(f"{url}/assets/saliency_maps?view=partitions&partition=south")
    page.get_by_text("Show Markdown").click()
    preview = page.get_by_role("dialog").locator("img")
    preview.wait_for()
    expect(preview).to_have_js_property("naturalWidth", 720)

    started = psutil.Process(process.pid).children(recursive=True)
    addresses = {
        each.laddr.ip
        for child in filter(is_alive, started)
        for each in child.net_connections()
        if each.status == psutil.CONN_LISTEN
    }
    assert addresses == {"127.0.0.1"}
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE_SECONDS) == 0
    wait_for(lambda: not any(map(is_alive, started)))


def test_a_port_in_use_gets_one_line(towerseg):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = towerseg("ui", "--port", taken.getsockname()[1])
    [line] = result.stderr.splitlines()
    assert (result.exit_code, "--port" in line) == (2, True)
