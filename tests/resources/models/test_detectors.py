import numpy as np
import pytest
import torch
import transformers as hf
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from transformers.models.grounding_dino.modeling_grounding_dino import MultiScaleDeformableAttention

from sd_resources.errors import InputError
from sd_resources.models.deformable import DeformableSampling
from sd_resources.models.prompts import PromptRules
from sd_resources.models.registry import check_prompt, load
from sd_resources.settings.schema import DetectorChoice

SIZE, PHOTO_SIZE = (333, 201), (999, 603)
PROMPT = "small bright rectangles attached to tower"
KINDS = ["grounding-dino", "sam3"]


def choice(tiny, kind, **options):
    return DetectorChoice(kind=kind, weights=str(tiny[kind]), **options)


def assert_same_boxes(found, expected):
    np.testing.assert_allclose(found.scores, expected["scores"], atol=1e-4)
    np.testing.assert_allclose(found.xyxy, expected["boxes"].numpy().clip(0, PHOTO_SIZE * 2), atol=0.1)


@pytest.mark.parametrize("kind", KINDS)
def test_finding_nothing_is_a_normal_result(tiny, rgb, kind):
    assert load("detector", choice(tiny, kind)).detect(rgb, SIZE, PROMPT, 1.0).xyxy.shape == (0, 4)


@torch.no_grad()
def test_grounding_dino_equals_the_librarys_documented_way(tiny, rgb):
    processor = hf.AutoProcessor.from_pretrained(tiny["grounding-dino"])
    inputs = processor(images=Image.fromarray(rgb), text=[[PROMPT]], return_tensors="pt")
    outputs = hf.AutoModelForZeroShotObjectDetection.from_pretrained(tiny["grounding-dino"])(**inputs)
    floor = outputs.logits.amax(-1).sigmoid().quantile(0.5).item()
    (expected,) = processor.post_process_grounded_object_detection(
        outputs, inputs.input_ids, threshold=floor, target_sizes=[PHOTO_SIZE[::-1]]
    )
    detector = load("detector", choice(tiny, "grounding-dino"))
    found = detector.detect(rgb, PHOTO_SIZE, PROMPT.title(), floor)

    assert detector.input_size(PHOTO_SIZE) == tuple(inputs.pixel_values.shape[:1:-1])
    assert len(found) == 10
    assert_same_boxes(found, expected)


@torch.no_grad()
def test_sam3_equals_the_librarys_documented_way(tiny, rgb):
    processor = hf.Sam3Processor.from_pretrained(tiny["sam3"])
    inputs = processor(images=Image.fromarray(rgb), text=PROMPT, return_tensors="pt")
    outputs = hf.Sam3Model.from_pretrained(tiny["sam3"])(**inputs)
    floor = (outputs.pred_logits.sigmoid() * outputs.presence_logits.sigmoid()).quantile(0.5).item()
    (expected,) = processor.post_process_instance_segmentation(outputs, floor, target_sizes=[PHOTO_SIZE[::-1]])
    found = load("detector", choice(tiny, "sam3")).detect(rgb, PHOTO_SIZE, PROMPT, floor)
    masks = np.array([mask.harden(PHOTO_SIZE).to_dense(PHOTO_SIZE) for mask in found.masks])

    assert len(found) == 6
    assert_same_boxes(found, expected)
    assert 0 < masks.mean() < 1
    assert (masks != expected["masks"].numpy()).mean() < 1e-4


@pytest.mark.parametrize("kind", KINDS)
def test_reduced_precision_still_places_boxes_in_float32(tiny, rgb, kind):
    exact, reduced = (
        load("detector", choice(tiny, kind, precision=precision)).detect(rgb, (1024, 1024), PROMPT, 0)
        for precision in ("fp32", "reduced")
    )
    inside = reduced.xyxy[(reduced.xyxy > 512) & (reduced.xyxy < 1024)]
    assert (inside % 0.25 != 0).mean() > 0.9
    np.testing.assert_allclose(np.median(reduced.scores), np.median(exact.scores), atol=0.02)


@pytest.mark.parametrize(
    ("kind", "typed", "sent"),
    [
        ("grounding-dino", "  Antenna .  RADIO\n", "antenna . radio."),
        ("grounding-dino", "antenna.", "antenna."),
        ("sam3", " antenna\n", "antenna"),
    ],
)
def test_prompts_are_normalised(tiny, kind, typed, sent):
    assert PromptRules(tiny[kind]).prepare(typed) == sent


@pytest.mark.parametrize(("kind", "word", "most"), [("grounding-dino", "tower ", 253), ("sam3", "a ", 30)])
def test_the_longest_prompt_runs_and_a_longer_or_empty_one_is_refused(tiny, rgb, kind, word, most):
    detector = load("detector", choice(tiny, kind))
    assert len(detector.detect(rgb, SIZE, word * most, 0))
    for prompt, cause in [(word * (most + 1), "tokens long"), (" . ", "no words")]:
        with pytest.raises(InputError, match=cause):
            check_prompt(choice(tiny, kind, prompt=prompt))
        with pytest.raises(InputError, match=cause):
            detector.detect(rgb, SIZE, prompt, 0)


@given(st.lists(st.tuples(st.integers(1, 7), st.integers(1, 7)), min_size=1, max_size=4), st.integers(1, 2))
@settings(derandomize=True, deadline=None, max_examples=25)
def test_deformable_sampling_equals_the_librarys_inside_and_outside_the_map(shapes, batch):
    torch.manual_seed(0)
    value = torch.randn(batch, sum(height * width for height, width in shapes), 3, 8)
    locations = torch.rand(batch, 20, 3, len(shapes), 4, 2) * 3 - 1
    arguments = value, None, shapes, None, locations, torch.rand(locations.shape[:-1]), 64
    torch.testing.assert_close(DeformableSampling()(*arguments), MultiScaleDeformableAttention()(*arguments))
