"""One HTML file from the files in page/, so that the summary still reads when it is sent on alone."""

import base64
import hashlib
from importlib.resources import files
from typing import Any

import jinja2

FILES_FOLDER = "report_files"
SCRIPTS = (
    "dom.js",
    "words.js",
    "summary.js",
    "lines.js",
    "scores.js",
    "gallery.js",
    "zoom.js",
    "layers.js",
    "items.js",
    "viewer.js",
    "main.js",
)
STYLES = ("page.css", "viewer.css")


def page_sources() -> dict[str, str]:
    def read(*names: str) -> str:
        return "\n".join((files(__package__) / "page" / name).read_text("utf-8") for name in names)

    return {"template": read("report.html"), "script": read(*SCRIPTS), "style": read(*STYLES)}


def render(contents: dict[str, Any]) -> bytes:
    sources = page_sources()
    script_hash = base64.b64encode(hashlib.sha256(sources["script"].encode()).digest()).decode()
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    template = environment.from_string(sources["template"])
    return template.render(sources, script_hash=script_hash, contents=contents | {"folder": FILES_FOLDER}).encode()
