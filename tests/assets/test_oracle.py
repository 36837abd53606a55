"""The `paper` preset's own recipes against the literal equations, with made-up model outputs."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from PIL import Image

from sd_assets.conditioning.assets import depth_maps, priors
from sd_assets.conditioning.maps import PhotoMap
from sd_assets.conditioning.priors import Prior
from sd_assets.detection.assets import candidate_boxes, refined_boxes
from sd_assets.detection.candidates import Candidates
from sd_assets.segmentation.assets import masks
from sd_resources.flights.photos import digest_of
from sd_resources.settings.loading import resolve_settings
from sd_resources.store.recipes import Model, OnDemand, Recipe
from sd_resources.structures import Boxes, Mask, Photo, SoftMask
from tests import oracle

quick = settings(derandomize=True, deadline=None, max_examples=50)
randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)
sizes = st.tuples(st.integers(24, 64), st.integers(24, 64))
ROUNDING = 1e-3


def paper(**sections):
    return resolve_settings({"preset": "paper"}, sections)


def compute(recipe, photo, given, **arguments):
    """Follows a recipe without a store. `given` stands in for stages and for models, by name."""

    def resolve(argument):
        match argument:
            case Recipe(stage=stage):
                return given[stage] if stage in given else compute(argument, photo, given)
            case OnDemand(recipe=part):
                return partial(compute, part, photo, given)
            case Model(role=role):
                return given[role]
        return argument

    return recipe.function(photo, **{name: resolve(each) for name, each in recipe.arguments.items()}, **arguments)


def model(**methods):
    return SimpleNamespace(input_size=lambda size_wh: size_wh, **methods)


@pytest.fixture(scope="module")
def take_photo(tmp_path_factory):
    path = tmp_path_factory.mktemp("oracle") / "photo.png"

    def take(rng, size_wh):
        image = rng.integers(0, 256, (*size_wh[::-1], 3), np.uint8)
        Image.fromarray(image).save(path)
        return Photo(path.name, str(path), digest_of(path.read_bytes()), size_wh), image

    return take


def coarse_map(rng, top):
    return (rng.random(rng.integers(1, 9, 2)) ** 2 * top).astype(np.float16)


def random_boxes(rng, size_wh, count):
    """On quarters of pixels, which float32 holds exactly, and with tied scores."""
    corners = rng.integers(0, 4 * np.array(size_wh) - 4, (count, 2))
    ends = np.minimum(corners + rng.integers(1, 2 * np.array(size_wh), (count, 2)), 4 * np.array(size_wh))
    return np.hstack([corners, ends]) / 4, rng.integers(1, 17, count) / 16


def as_prior(mask):
    return Prior(Mask.from_crop(mask), mask.shape[::-1], mask.shape[::-1])


@quick
@given(randoms, sizes)
def test_6_depth_is_scaled_as_if_it_had_been_upsampled_first(take_photo, rng, size_wh):
    photo, _ = take_photo(rng, size_wh)
    predicted = rng.normal(5, 30, rng.integers(2, 20, 2)).astype(np.float32)
    depth = compute(depth_maps(paper()), photo, {"depth": model(depth=lambda rgb: predicted)})
    # The map is stored as float16, whose steps are a quarter just above 255.
    assert np.abs(depth.resized(size_wh) - oracle.depth_map(predicted, size_wh)).max() < 0.13


@quick
@given(randoms, sizes, st.sampled_from([0.3, 0.5, 0.8]), st.sampled_from([100, 140, 220]), st.booleans())
def test_5_to_10_give_the_same_prior(rng, size_wh, saliency_threshold, depth_threshold, with_depth):
    saliency, depth = coarse_map(rng, 1), coarse_map(rng, 255)
    full_saliency, full_depth = oracle.upsample(saliency, size_wh), oracle.upsample(depth, size_wh)
    assume(np.abs(full_saliency - saliency_threshold).min() > ROUNDING / 255)
    assume(np.abs(full_depth - depth_threshold).min() > ROUNDING)
    mask = oracle.saliency_mask(full_saliency, saliency_threshold)
    if with_depth:
        mask = oracle.union(mask, oracle.recovery_mask(full_depth, depth_threshold))

    conditioning = "saliency+depth" if with_depth else "saliency"
    thresholds = {"saliency_threshold": saliency_threshold, "depth_threshold": depth_threshold}
    recipe = priors(paper(prior={"conditioning": conditioning, **thresholds}))
    prior = compute(
        recipe, Photo("", "", "", size_wh), {"saliency_maps": PhotoMap(saliency), "depth_maps": PhotoMap(depth)}
    )
    found = prior.mask.to_dense(size_wh)
    assert any(np.array_equal(found, each) for each in oracle.largest_components(oracle.smoothed(mask)))


@quick
@given(randoms, sizes, st.sampled_from(["none", "saliency+depth"]))
def test_11_and_12_the_detector_sees_the_conditioned_image_and_all_its_boxes_are_candidates(
    take_photo, rng, size_wh, conditioning
):
    (photo, image), tower = take_photo(rng, size_wh), rng.random(size_wh[::-1]) < 0.5
    xyxy, scores = random_boxes(rng, size_wh, rng.integers(6))
    seen = []

    def detect(rgb, size_wh, prompt, floor):
        seen.append(rgb)
        return Boxes(xyxy, scores)

    recipe = candidate_boxes(paper(prior={"conditioning": conditioning}))
    found = compute(recipe, photo, {"priors": as_prior(tower), "detector": model(detect=detect)}).boxes
    assert np.array_equal(seen, [image if conditioning == "none" else oracle.conditioned(image, tower)])
    assert (found.xyxy.tolist(), found.scores.tolist()) == (xyxy.tolist(), scores.tolist())


@settings(quick, max_examples=150)
@given(
    randoms, sizes, st.sampled_from([0.25, 0.4, 1]), st.sampled_from([0, 0.3, 0.5, 1]), st.sampled_from([0, 70, 120])
)
def test_12_to_16_keep_the_same_boxes(rng, size_wh, max_size, max_containment, min_depth):
    (xyxy, scores), depth = random_boxes(rng, size_wh, rng.integers(30)), coarse_map(rng, 255)
    tower = np.zeros(size_wh[::-1], bool)
    tower[rng.integers(8) : -rng.integers(1, 8), rng.integers(8) : -rng.integers(1, 8)] = True
    full_depth = oracle.upsample(depth, size_wh)
    assume(not min_depth or all(abs(oracle.mean_depth(box, full_depth) - min_depth) > ROUNDING for box in xyxy))
    ranked = oracle.candidates(xyxy, scores, 0.14)

    recipe = refined_boxes(
        paper(refine={"max_size": max_size, "max_containment": max_containment, "min_depth": min_depth})
    )
    inputs = {"candidate_boxes": Candidates(Boxes(xyxy, scores)), "priors": as_prior(tower)}
    refined = compute(recipe, Photo("", "", "", size_wh), inputs | {"depth_maps": PhotoMap(depth)})
    assert refined.kept.tolist() == oracle.refined(
        xyxy, ranked, tower, full_depth, max_size, max_containment, min_depth
    )


def segment(take_photo, rng, size_wh, xyxy, scores, sam):
    """The photo's pixels and the product's instances, when `sam(image, box)` gives the logits."""
    photo, image = take_photo(rng, size_wh)
    segmenter = model(
        embed=lambda rgb, size_wh: rgb,
        segment_boxes=lambda rgb, size_wh, boxes: [SoftMask.from_map(sam(rgb, box), size_wh) for box in boxes],
    )
    inputs = {
        "candidate_boxes": Candidates(Boxes(xyxy, scores)),
        "priors": as_prior(np.eye(*size_wh[::-1], dtype=bool)),
        "depth_maps": PhotoMap(np.zeros((1, 1), np.float16)),
        "segmenter": segmenter,
    }
    return image, compute(masks(paper(refine={"enabled": False})), photo, inputs)


@quick
@given(randoms, sizes)
def test_17_gives_the_same_masks_from_the_original_image(take_photo, rng, size_wh):
    def sam(image, box):
        seed = [int(image.sum()), *(round(side * 4) for side in box.tolist())]
        return np.random.default_rng(seed).normal(-1.5, 1, (7, 9)).astype(np.float32)

    xyxy, scores = random_boxes(rng, size_wh, rng.integers(6))
    image, instances = segment(take_photo, rng, size_wh, xyxy, scores, sam)
    ranked = oracle.candidates(xyxy, scores, 0.14)
    # An empty mask is no instance.
    expected = [
        (scores[row], mask.tolist())
        for row, mask in zip(ranked, oracle.segmented(sam, image, xyxy[ranked]), strict=True)
        if mask.any()
    ]
    found = zip(instances.scores.tolist(), instances.masks, strict=True)
    assert [(score, mask.to_dense(size_wh).tolist()) for score, mask in found] == expected


def test_17_on_a_case_worked_out_on_paper(take_photo):
    # Doubled, the logits -1 5 -7 become -1 0.5 3.5 2 -4 -7.
    logits = np.array([[-1, 5, -7]], np.float32)
    _, instances = segment(take_photo, np.random.default_rng(0), (6, 2), [[0, 0, 3, 2]], [0.5], lambda *_: logits)
    assert instances.masks[0].to_dense((6, 2)).astype(int).tolist() == [[0, 1, 1, 1, 0, 0]] * 2
    assert instances.scores.tolist() == [0.5]
