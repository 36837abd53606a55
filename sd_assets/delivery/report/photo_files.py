"""What the report holds of one photo: pictures, which no refine threshold touches, and shapes that the page draws."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sd_assets.conditioning.assets import depth_maps, priors, saliency_maps, views
from sd_assets.conditioning.priors import Prior
from sd_assets.conditioning.views import Views
from sd_assets.delivery.pictures import to_jpeg
from sd_assets.delivery.report.outlines import outline
from sd_assets.delivery.sheets import shrunk
from sd_assets.detection.assets import refined_boxes
from sd_assets.detection.refinement import Refined
from sd_assets.detection.rules import Verdict
from sd_assets.graph.steps import photo_step
from sd_assets.intake.previews import PREVIEW, Preview
from sd_assets.segmentation.assets import masks
from sd_resources.digests import digest_of
from sd_resources.settings import Settings
from sd_resources.store.recipes import OnDemand, Recipe
from sd_resources.structures import Instances, Photo
from sd_resources.structures.records import PlainRecord

PICTURED = {"saliency": saliency_maps, "depth": depth_maps, "prior": priors}
THUMBNAIL_SIDE, STAGE_SIDE = 400, 800


@dataclass(frozen=True)
class Pictures(PlainRecord):
    """`files` names each kind of picture after its content."""

    files: dict[str, str]
    has_tower: bool


@dataclass(frozen=True)
class PhotoFiles(PlainRecord):
    """`facts` go into report.html. `script` holds, as uint8, the file that the page loads when the photo is opened."""

    facts: dict[str, Any]
    script: np.ndarray


def picture_recipes(settings: Settings) -> dict[str, Recipe]:
    source = {"preview": OnDemand(PREVIEW)}
    stages = {
        kind: Recipe("report_pictures", draw_stage, source | {"kind": kind, "value": step(settings)})
        for kind, step in PICTURED.items()
        if step.needed(settings)
    }
    return {"preview": PREVIEW, "thumbnail": Recipe("report_pictures", draw_thumbnail, source), **stages}


@photo_step(group="delivery", deps=(masks,))
def report_photos(settings: Settings) -> Recipe:
    """The part of `report` that is made per photo. It is no asset of its own."""
    each = {kind: OnDemand(recipe) for kind, recipe in picture_recipes(settings).items()}
    pictures = OnDemand(Recipe("report_pictures", name_pictures, {"foreground": priors(settings), **each}))
    results = {"views": views(settings), "refined": refined_boxes(settings), "instances": masks(settings)}
    return Recipe("report_photos", describe_photo, {"pictures": pictures, **results})


def draw_thumbnail(photo: Photo, preview: Callable[[], Preview]) -> Preview:
    return as_file(shrunk(preview(), photo, THUMBNAIL_SIDE))


def draw_stage(photo: Photo, preview: Callable[[], Preview], kind: str, value: Any) -> Preview:
    draw = PICTURED[kind].picture
    assert draw is not None
    return as_file(draw(shrunk(preview(), photo, STAGE_SIDE), photo.size_wh, value))


def name_pictures(photo: Photo, foreground: Prior, **pictures: Callable[[], Preview]) -> Pictures:
    return Pictures(file_names(pictures), bool(foreground.share > 0))


def describe_photo(
    photo: Photo, pictures: Callable[[], Pictures], views: Views, refined: Refined, instances: Instances
) -> PhotoFiles:
    rules = [Verdict(verdict).name for verdict in refined.verdicts.tolist()]
    shapes = {
        "views": np.reshape(views.views, (-1, 4)).tolist(),
        "outlines": [outline(mask) if mask else "" for mask in instances.masks],
        "candidates": list(
            zip(whole(refined.xyxy), _short(refined.scores), rules, _short(refined.values), strict=True)
        ),
    }
    drawn = pictures()
    dropped = {rule: rules.count(rule) for rule in dict.fromkeys(rules) if rule != Verdict.kept.name}
    return photo_files(instances, drawn.files, shapes, has_tower=drawn.has_tower, dropped=dropped)


def photo_files(instances: Instances, pictures: dict[str, str], shapes: dict[str, Any], **facts: Any) -> PhotoFiles:
    # A page that is opened from disk cannot fetch JSON, but it can run a script.
    script = np.frombuffer(
        f"document.currentScript.shapes={json.dumps(shapes, separators=(',', ':'))}".encode(), np.uint8
    )
    facts |= {
        "files": pictures | {"shapes": f"{digest_of(script)[:16]}.js"},
        "boxes": whole(instances.xyxy),
        "scores": _short(instances.scores),
        "classes": list(instances.classes),
    }
    return PhotoFiles(facts, script)


def file_names(pictures: dict[str, Callable[[], Preview]]) -> dict[str, str]:
    return {kind: f"{digest_of(picture().jpeg)[:16]}.jpg" for kind, picture in pictures.items()}


def whole(xyxy: np.ndarray) -> list[list[int]]:
    return np.rint(xyxy).astype(int).tolist()


def _short(values: np.ndarray) -> list[float]:
    return values.astype(float).round(4).tolist()


def as_file(rgb: np.ndarray) -> Preview:
    return Preview(np.frombuffer(to_jpeg(rgb, quality=75), np.uint8))
