"""The report in a real browser, opened from disk."""

import json
import re
import shutil

import pytest
import tomlkit
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from sd_assets.cli.main import app
from sd_assets.delivery.report.rendering import render
from sd_assets.detection.rules import Verdict

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
HOSTILE_PHOTO = "<img src=x onerror=alert(1)> {{7}} #?%20 \"é塔'.jpg"
HOSTILE_CLASS = "</script><script>alert(1)</script><!-- <b>"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on the PATH")


@pytest.fixture(scope="module")
def published(tmp_path_factory, rendered_flight, tiny_settings):
    """The exports of three labelled photos, one with a hostile name, and a broken one. They were moved elsewhere."""
    root = tmp_path_factory.mktemp("report")
    flight = shutil.copytree(rendered_flight, root / "orbit")
    labels = json.loads((flight / "labels.json").read_text())
    (flight / labels["images"][0]["file_name"]).rename(flight / HOSTILE_PHOTO)
    labels["images"][0]["file_name"] = HOSTILE_PHOTO
    for category in labels["categories"]:
        category["name"] = HOSTILE_CLASS
    (flight / "labels.json").write_text(json.dumps(labels))
    (flight / "broken.jpg").write_bytes((flight / HOSTILE_PHOTO).read_bytes()[:2000])
    (root / "towerseg.toml").write_text(tomlkit.dumps(tiny_settings))
    CliRunner().invoke(app, ["run", str(flight), "--data", str(root)], catch_exceptions=False)
    return (root / "exports/orbit").rename(root / "sent on #1")


@pytest.fixture(scope="module")
def browser(published):
    """Started after the run, since Dagster and Playwright each want the thread's event loop."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    """Fails the test on any script error, alert, refusal by the page's policy, or request that leaves the disk."""
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("dialog", lambda dialog: (problems.append(dialog), dialog.dismiss()))
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request))
    yield page
    page.close()
    assert not problems


@pytest.fixture
def contents(published):
    return json.loads(re.search(r'application/json">(.*?)</script>', (published / "report.html").read_text())[1])


@pytest.fixture
def show(page, published):
    def open_page(contents):
        (published / "changed.html").write_bytes(render(contents))
        page.goto((published / "changed.html").as_uri())

    return open_page


def hostile(contents):
    return next(photo for photo in contents["photos"] if photo["name"] == HOSTILE_PHOTO)


def open_photo(page, name=HOSTILE_PHOTO):
    page.locator(".card", has_text=name).click()


def test_the_summary_agrees_with_the_exports(page, published):
    page.goto((published / "report.html").as_uri())
    sightings = len(json.loads((published / "instances.json").read_text())["annotations"])
    expect(page.locator("#totals dd").nth(0)).to_have_text("4")
    expect(page.locator("#totals dd").nth(1)).to_have_text(str(sightings))
    expect(page.locator("main")).to_contain_text("not an inventory")
    expect(page.locator("#notices")).to_contain_text("1 photo could not be processed")
    expect(page.locator(".card").first).to_contain_text(re.compile("truncated.*Failed.*broken.jpg"))
    expect(page.locator("#curve circle")).not_to_have_count(0)
    expect(page.locator("#worst li")).to_have_count(3)
    page.locator(".card img").first.scroll_into_view_if_needed()
    expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 320)


def test_names_stay_text(page, contents, show):
    photo = hostile(contents)
    photo["classes"] = [HOSTILE_CLASS] * len(photo["classes"])
    show(contents | {"flight": HOSTILE_CLASS, "unmatched": [HOSTILE_CLASS]})
    for place in ("h1", "#notices", "#charts"):
        expect(page.locator(place)).to_contain_text(HOSTILE_CLASS)
    open_photo(page)
    expect(page.locator("#photo-name")).to_have_text(HOSTILE_PHOTO)
    expect(page.locator(".group", has_text="Misses")).to_contain_text(HOSTILE_CLASS)


def test_masks_lie_on_their_boxes_and_errors_are_marked(page, contents, show):
    show(contents)
    open_photo(page)
    photo = hostile(contents)
    expect(page.locator("#canvas path")).to_have_count(len(photo["boxes"]))
    expect(page.locator("#canvas .missed")).to_have_count(photo["labels"]["misses"])
    expect(page.locator("#canvas .false-alarm")).to_have_count(photo["labels"]["false_alarms"])
    drawn = page.locator("#canvas path").evaluate_all(
        "paths => paths.map(path => path.getBBox()).map(b => [b.x, b.y, b.x + b.width, b.y + b.height])"
    )
    assert photo["boxes"]
    for box in photo["boxes"]:
        assert pytest.approx(box, abs=1.5) in drawn


def test_the_keyboard_reaches_everything(page, contents, show):
    show(contents)
    card, canvas, press = page.locator(".card").nth(1), page.locator("#canvas"), page.keyboard.press
    card.press("Enter")
    expect(canvas.locator(".missed").first).to_be_visible()
    press("m")
    expect(canvas.locator(".missed").first).to_be_hidden()
    press("+")
    zoomed = canvas.get_attribute("viewBox")
    press("Shift+ArrowRight")
    assert len({"0 0 320 240", zoomed, canvas.get_attribute("viewBox")}) == 3
    for key, kind in zip("23456", ("saliency", "depth", "prior", "preview", "preview"), strict=True):
        press(key)
        expect(canvas.locator("image")).to_have_attribute("href", re.compile(contents["photos"][1]["files"][kind]))
    press("ArrowLeft")
    expect(page.locator("#side")).to_contain_text("truncated")
    press("Escape")
    expect(card).to_be_focused()


def test_a_dropped_box_names_its_rule_and_its_margin(page, contents, show, published):
    shapes = {"views": [], "outlines": [], "candidates": [[[10, 10, 60, 90], 0.8, "max_size", 0.52]]}
    (published / "report_files/one.js").write_text(f"document.currentScript.shapes={json.dumps(shapes)}")
    hostile(contents)["files"]["shapes"] = "one.js"
    contents["settings"]["refine"]["max_size"] = 0.4
    show(contents)
    for rule in set(Verdict) - {Verdict.kept}:
        expect(page.locator("#charts")).to_contain_text(f"refine.{rule.name} = ")
    open_photo(page)
    page.get_by_role("button", name="Candidates").click()
    page.locator("#canvas .max_size").click()
    expect(page.locator("#picked")).to_contain_text("size 0.52 is 0.12 over refine.max_size = 0.4")


def test_a_large_flight_loads_only_what_is_shown(page, contents, show):
    photos = [hostile(contents) | {"name": f"{number}.jpg", "number": number} for number in range(2000)]
    photos[-1] |= {"doubt": "no_tower", "camera": photos[0]["camera"] | {"latitude": -33.5, "longitude": 151.25}}
    scripts = []
    page.on("request", lambda request: request.url.endswith(".js") and scripts.append(request))
    show(contents | {"photos": photos})
    expect(page.locator(".card")).to_have_count(48)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card")).to_have_count(96)
    page.locator(".notice", has_text="No tower").get_by_role("button").click()
    page.locator(".card").click()
    expect(page.locator("#canvas .missed")).not_to_have_count(0)
    expect(page.locator("#side")).to_contain_text(re.compile("33.500000° S.*151.250000° E"))
    assert len(scripts) == 1


def test_a_phone_needs_no_sideways_scrolling(page, contents, show):
    page.set_viewport_size({"width": 360, "height": 740})
    hostile(contents)["name"] = "long" * 60
    show(contents)
    open_photo(page, "longlong")
    assert page.evaluate("[document.documentElement.scrollWidth, viewer.scrollWidth]") == [360, 360]


def test_a_flight_in_which_every_photo_failed(page, contents, show):
    show(contents | {"photos": contents["photos"][:1], "metrics": {}})
    expect(page.locator("#totals dd")).to_have_text(["1", "0", "–", "1"])
    expect(page.locator("#scores")).to_be_hidden()


def test_a_page_that_was_sent_alone_asks_for_its_folder(page, published, tmp_path):
    page.goto(shutil.copy(published / "report.html", tmp_path / "report.html").as_uri())
    open_photo(page)
    expect(page.locator("#picked")).to_contain_text("Keep the folder report_files")
    expect(page.locator("#missing-files")).to_be_visible()
