import json
from dataclasses import replace

import numpy as np
import pytest

from sd_assets.cli.options import make_request
from sd_assets.conditioning.checks import prior_fault, priors_show_a_tower
from sd_assets.conditioning.priors import Prior
from sd_assets.detection.checks import refinement_keeps_boxes
from sd_assets.evaluation.assets import evaluation
from sd_assets.evaluation.baselines import record_baseline
from sd_assets.evaluation.checks import scores_hold_baseline, scores_reach_floors
from sd_assets.graph.flight_run import FlightRun
from sd_assets.intake.checks import labels_fit_photos, photos_are_readable
from sd_assets.intake.registration import identify
from sd_assets.segmentation.assets import masks
from sd_assets.segmentation.checks import mask_fault, masks_are_valid, photos_came_through
from sd_resources.data_folder import locate
from sd_resources.structures import Camera, Instances, Mask, Photo, View

PHOTOS = ["photo_001.jpg", "photo_002.jpg", "photo_003.jpg"]
PHOTO = Photo("a.jpg", "a.jpg", "digest", (8, 6), Camera())
NOTHING_KEPT = "refine.min_score=1"


@pytest.fixture
def made(data, flight):
    def make(step, *assignments):
        request = make_request(data, assignments=list(assignments))
        request.data.registry.save(identify(request.data, locate(str(flight))))
        run = request.open(flight.name)
        run.make_through(step)
        return run

    return make


@pytest.fixture
def find(made):
    return lambda check, *assignments: check.function(made(check.step, *assignments))


def test_an_unreadable_photo_is_named(find, flight):
    assert find(photos_are_readable).status == "passed"
    (flight / "broken.jpg").write_text("no photo")
    finding = find(photos_are_readable)
    assert (finding.status, list(finding.photos)) == ("failed", ["broken.jpg"])


def test_a_labelled_photo_that_is_missing_is_named(find, flight):
    assert find(labels_fit_photos).status == "passed"
    (flight / PHOTOS[1]).unlink()
    finding = find(labels_fit_photos)
    assert (finding.status, list(finding.photos)) == ("warning", [PHOTOS[1]])
    (flight / "labels.json").unlink()
    assert find(labels_fit_photos).status == "skipped"


@pytest.mark.parametrize(
    ("columns", "fault"), [(0, "no tower found"), (3, None), (8, "the prior covers 100% of the frame")]
)
def test_a_prior_must_be_neither_empty_nor_the_whole_frame(columns, fault):
    assert prior_fault(PHOTO, Prior(Mask.from_crop(np.ones((6, columns), bool)), (8, 6), (8, 6))) == fault


def test_photos_with_no_tower_are_named_and_not_read_twice(find, monkeypatch):
    settings = ("prior.method=paper", "prior.conditioning=saliency", "prior.saliency_threshold=1")
    finding = find(priors_show_a_tower, *settings)
    assert (finding.status, finding.photos) == ("warning", dict.fromkeys(PHOTOS, "no tower found"))
    monkeypatch.delattr(FlightRun, "value")
    assert find(priors_show_a_tower, *settings) == finding


def test_refinement_that_drops_everything_names_the_rule(find):
    assert find(refinement_keeps_boxes).status == "passed"
    finding = find(refinement_keeps_boxes, NOTHING_KEPT)
    assert (finding.status, list(finding.photos)) == ("warning", PHOTOS)
    assert "refine.min_score" in finding.photos[PHOTOS[0]]


def test_a_photo_that_fails_after_it_was_opened_is_named(made, flight):
    run = made(photos_are_readable.step)
    (flight / PHOTOS[0]).write_text("overwritten during the run")
    run.make_through(masks)
    finding = photos_came_through.function(run)
    assert (finding.status, list(finding.photos)) == ("failed", [PHOTOS[0]])


def square(x, y):
    return Mask.from_crop(np.ones((2, 2), bool), (x, y))


@pytest.mark.parametrize(
    ("mask", "changes", "fault"),
    [
        (square(6, 4), {}, None),
        (square(7, 4), {}, "a mask leaves the frame"),
        (square(-1, 0), {}, "a mask leaves the frame"),
        (Mask.empty(), {}, "a mask is empty"),
        (Mask(View(0, 0, 2, 2), np.array([0, 3], np.uint32)), {}, "a mask's run lengths do not fill its box"),
        (square(0, 0), {"scores": np.array([np.nan])}, "a score is not a number"),
        (square(0, 0), {"size_wh": (6, 8)}, "its masks are for a photo of another size"),
    ],
)
def test_what_makes_a_mask_invalid(mask, changes, fault):
    assert mask_fault(PHOTO, replace(Instances.from_masks((8, 6), [mask]), **changes)) == fault


def test_an_invalid_mask_in_the_store_is_named(made, find):
    run = made(masks)
    assert masks_are_valid.function(run).status == "passed"
    stage, key, _ = run.index(masks).entries[PHOTOS[2]]
    run.store.write(stage, key, Instances.from_masks((320, 240), [square(319, 0)]).to_record())
    finding = find(masks_are_valid)
    assert (finding.status, finding.photos) == ("failed", {PHOTOS[2]: "a mask leaves the frame"})


def test_floors(find, flight):
    assert find(scores_reach_floors).status == "skipped"
    assert find(scores_reach_floors, "checks.floors.map=0").status == "passed"
    finding = find(scores_reach_floors, "checks.floors.map=0.9", "checks.floors.dice=0")
    assert (finding.status, list(finding.photos)) == ("failed", PHOTOS)
    assert "map" in finding.message
    assert "dice" not in finding.message
    (flight / "labels.json").unlink()
    assert find(scores_reach_floors, "checks.floors.map=0").status == "warning"


def test_a_fall_from_the_baseline(made, find, data):
    assert find(scores_hold_baseline).status == "skipped"
    assert find(scores_hold_baseline, "checks.baseline=misspelt.json").status == "warning"

    (data / "baseline.json").write_text(json.dumps({"other": {"scores": {"map": 1}}}), "utf-8-sig")
    assert json.loads(record_baseline(made(evaluation)).read_text()).keys() == {"other", "orbit"}
    assert find(scores_hold_baseline, "checks.tolerance=0").status == "passed"
    assert find(scores_hold_baseline, NOTHING_KEPT, "checks.tolerance=1").status == "passed"
    finding = find(scores_hold_baseline, NOTHING_KEPT, "checks.tolerance=0")
    assert finding.status == "failed"
    assert finding.photos
    assert all("dice 0.000 <" in why for why in finding.photos.values())
