import numpy as np
import pytest
import segment_anything
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from segment_anything.build_sam import _build_sam
from transformers import SamModel, SamProcessor

from sd_resources.errors import ModelError
from sd_resources.models import sam_meta
from sd_resources.models.sam import Sam, without_islands
from tests.tiny_models import enliven

SIZE = (333, 201)
BOXES = np.array([[120, 30, 180, 170], [0, 0, 333, 201], [250, 150, 330, 200]], np.float32)
POINTS = np.array([[150, 100], [5, 5], [330, 199], [60, 120], [200, 20]], np.float32)


@pytest.fixture(scope="module")
def sam(tiny):
    return Sam(tiny["sam"], "fp32")


@pytest.fixture(scope="module")
def library(tiny):
    model, processor = SamModel.from_pretrained(tiny["sam"]), SamProcessor.from_pretrained(tiny["sam"])

    @torch.no_grad()
    def predict(rgb, embedding, **prompts):
        inputs = processor(Image.fromarray(rgb), return_tensors="pt", **prompts)
        own_embedding = model.get_image_embeddings(inputs.pop("pixel_values"))[0].numpy()
        outputs = model(**inputs, image_embeddings=torch.from_numpy(embedding).float()[None])
        masks = processor.post_process_masks(outputs.pred_masks, inputs.original_sizes, inputs.reshaped_input_sizes)
        return own_embedding, outputs.iou_scores[0].numpy(), outputs.pred_masks[0].numpy(), masks[0].numpy()

    return predict


def dense(masks, size_wh=SIZE):
    return np.array([mask.harden(size_wh).to_dense(size_wh) for mask in masks])


def test_no_prompts_give_no_masks(sam, rgb):
    embedding = sam.embed(rgb, SIZE)
    assert sam.segment_boxes(embedding, SIZE, np.zeros((0, 4))) == []
    assert len(sam.propose(embedding, SIZE, np.zeros((0, 2)))) == 0


@given(st.tuples(st.integers(40, 700), st.integers(40, 700)))
@settings(derandomize=True, deadline=None, max_examples=12)
def test_embedding_and_box_masks_equal_the_librarys_at_any_shape(sam, library, size):
    rgb = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)
    boxes = BOXES * np.tile(np.divide(size, SIZE), 2)
    embedding = sam.embed(rgb, size)
    expected_embedding, scores, _, masks = library(rgb, embedding, input_boxes=[boxes.tolist()])
    expected = masks[range(len(boxes)), scores.argmax(axis=1)]

    assert embedding.dtype == np.float16
    np.testing.assert_allclose(embedding, expected_embedding, rtol=1e-3, atol=1e-4)
    assert 0 < expected.mean() < 1
    assert (dense(sam.segment_boxes(embedding, size, boxes), size) != expected).sum() <= 3


def test_proposals_are_the_librarys_three_masks_per_point_without_padding(sam, library, rgb):
    embedding = sam.embed(rgb, SIZE)
    _, scores, logits, _ = library(rgb, embedding, input_points=[POINTS[:, None].tolist()])
    proposals = sam.propose(embedding, SIZE, POINTS)

    np.testing.assert_allclose(proposals.scores, scores.ravel(), atol=1e-5)
    cell_wh = np.divide(SIZE, sam.input_size(SIZE)) * 4
    for mask, xyxy, whole in zip(proposals.masks, proposals.xyxy, logits.reshape(-1, 64, 64), strict=True):
        x0, y0, x1, y1 = np.round(mask.frame / np.tile(cell_wh, 2)).astype(int)
        assert mask.values.dtype == np.float16
        np.testing.assert_allclose(mask.values, without_islands(whole[:39])[y0:y1, x0:x1], rtol=2e-3, atol=1e-4)
        np.testing.assert_allclose(xyxy, np.minimum(mask.xyxy, SIZE * 2), rtol=1e-6)


def test_only_pieces_under_a_tenth_of_the_largest_are_stripped():
    logits = -np.ones((30, 30), np.float32)
    logits[:10, :10] = logits[20, :10] = 1
    expected = logits.copy()
    logits[25, 20:29] = 1
    np.testing.assert_array_equal(without_islands(logits), expected)


def test_a_boxs_mask_does_not_depend_on_the_other_boxes(tiny, rgb):
    sam = Sam(tiny["sam"], "reduced")
    embedding = sam.embed(rgb, SIZE)
    for box, together in zip(BOXES, sam.segment_boxes(embedding, SIZE, BOXES), strict=True):
        (alone,) = sam.segment_boxes(embedding, SIZE, box[None])
        assert alone.frame == together.frame
        np.testing.assert_array_equal(alone.values, together.values)


def test_reduced_precision_gives_nearly_the_same_proposals(sam, tiny, rgb):
    models = sam, Sam(tiny["sam"], "reduced")
    exact, reduced = (dense(model.propose(model.embed(rgb, SIZE), SIZE, POINTS).masks) for model in models)
    assert (exact == reduced).mean() > 0.97


def test_the_decoder_works_without_the_encoders_weights(sam, tiny, rgb, tmp_path):
    model = SamModel.from_pretrained(tiny["sam"])
    kept = {name: weight for name, weight in model.state_dict().items() if "vision_encoder.layers" not in name}
    model.save_pretrained(tmp_path, state_dict=kept)
    SamProcessor.from_pretrained(tiny["sam"]).save_pretrained(tmp_path)
    headless, embedding = Sam(tmp_path, "fp32"), sam.embed(rgb, SIZE)

    ours, expected = (dense(model.segment_boxes(embedding, SIZE, BOXES)) for model in (headless, sam))
    np.testing.assert_array_equal(ours, expected)
    with pytest.raises(ModelError, match="lacks"):
        headless.embed(rgb, SIZE)


def test_metas_checkpoint_gives_the_masks_of_metas_predictor(rgb, tmp_path, monkeypatch):
    def build():
        return _build_sam(16, 2, 1, [1])

    monkeypatch.setitem(segment_anything.sam_model_registry, "tiny", build)
    monkeypatch.setitem(sam_meta.VARIANT_BY_WIDTH, 16, "tiny")
    torch.manual_seed(0)
    predictor = segment_anything.SamPredictor(enliven(build()))
    torch.save(predictor.model.state_dict(), tmp_path / "sam.pth")
    predictor.set_image(rgb)
    masks, scores, _ = predictor.predict(box=BOXES[0])
    _, point_scores, _ = predictor.predict(POINTS[:1], np.ones(1))

    sam = Sam(tmp_path / "sam.pth", "fp32")
    embedding = predictor.features[0].numpy()
    assert np.abs(sam.embed(rgb, SIZE) - embedding).mean() < 0.005  # Pillow and torchvision round resized pixels apart.
    assert (dense(sam.segment_boxes(embedding, SIZE, BOXES[:1]))[0] != masks[scores.argmax()]).sum() <= 3
    np.testing.assert_allclose(sam.propose(embedding, SIZE, POINTS).scores[:3], point_scores, atol=1e-4)
