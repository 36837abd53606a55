from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from sd_assets.evaluation.matching import match_photo
from sd_assets.evaluation.metrics import METRICS, pool, precision_recall_curve
from sd_resources.structures import Instances, Mask
from tests.assets.shapes import SIZE, rectangles, without_masks

LEFT, MIDDLE, RIGHT = (0, 0, 10, 10), (20, 0, 30, 10), (40, 0, 50, 10)


def scores_of(metrics):
    return {metrics[name] for name in METRICS}


def test_with_nothing_labelled_there_are_no_scores():
    assert scores_of(pool([])) == {None}
    assert scores_of(pool([match_photo(rectangles([LEFT]), rectangles([]))])) == {None}
    assert precision_recall_curve([])["recall"] == []


@pytest.mark.parametrize("predicted", [None, rectangles([])])
def test_an_empty_result_scores_zero(predicted):
    metrics = pool([match_photo(predicted, rectangles([LEFT]))])
    assert scores_of(metrics) == {0}
    assert metrics["failed_photos"] == (predicted is None)


def test_a_perfect_result_scores_one():
    assert scores_of(pool([match_photo(rectangles([LEFT, RIGHT]), rectangles([RIGHT, LEFT]))])) == {1}


def test_a_case_worked_by_hand():
    first = match_photo(rectangles([(0, 0, 10, 8), RIGHT], [0.75, 0.5]), rectangles([LEFT, MIDDLE]))
    matches = [first, match_photo(None, rectangles([LEFT]))]
    expected = {"precision": 1 / 2, "recall": 1 / 3, "f1": 2 / 5, "matched_iou": 0.8, "ap50": 34 / 101}
    expected |= {"semantic_iou": 80 / 400, "dice": 160 / 480, "photos": 2, "labelled": 3, "predicted": 2}
    assert {name: pool(matches)[name] for name in expected} == pytest.approx(expected)
    curve = precision_recall_curve(matches)
    assert curve == {"basis": "masks", "iou": 0.5, "scores": [0.75, 0.5], "precision": [1, 0.5], "recall": [1 / 3] * 2}


def test_tied_scores_are_one_point_of_the_curve():
    curve = precision_recall_curve([match_photo(rectangles([LEFT, RIGHT]), without_masks(rectangles([LEFT])))])
    assert (curve["iou"], curve["precision"], curve["recall"]) == (0.3, [0.5], [1])


def test_one_label_without_a_mask_makes_the_basis_boxes():
    shapes = rectangles([LEFT, RIGHT])
    metrics = pool([match_photo(shapes, shapes), match_photo(shapes, replace(shapes, masks=(shapes.masks[0], None)))])
    assert (metrics["basis"], metrics["box_only_labels"], metrics["map"]) == ("boxes", 1, 1)
    assert metrics["semantic_iou"] is metrics["dice"] is None


def random_photo(rng, label_count, prediction_count):
    """Speckled rectangles as labels, some of them crowds, and shifted copies or strays with tied scores."""

    def speckled():
        return Mask.from_crop(rng.random(rng.integers(6, 25, 2)) < 0.95, tuple(rng.integers(0, 36, 2)))

    def guess():
        if not labels or rng.random() < 0.3:
            return speckled()
        return Mask.from_crop(np.roll(labels[rng.integers(len(labels))].to_dense(SIZE), rng.integers(0, 4), axis=1))

    labels = [speckled() for _ in range(label_count)]
    scores = rng.integers(1, 30, prediction_count) / 30
    predicted = Instances.from_masks(SIZE, [guess() for _ in scores], scores)
    return predicted, replace(Instances.from_masks(SIZE, labels), crowd=rng.random(label_count) < 0.2)


def dense(instances):
    return np.array([mask.to_dense(SIZE) for mask in instances.masks], bool).reshape(-1, SIZE[1], SIZE[0])


def stock_dataset(photos):
    annotations = []
    for image_id, instances in enumerate(photos):
        for pixels, score, crowd in zip(dense(instances), instances.scores, instances.crowd, strict=True):
            rle = coco_mask.encode(np.asfortranarray(pixels, np.uint8))
            shape = {"segmentation": rle, "bbox": coco_mask.toBbox(rle).tolist(), "area": pixels.sum()}
            ids = {"id": len(annotations) + 1, "image_id": image_id, "category_id": 1}
            annotations.append({**ids, **shape, "score": score, "iscrowd": int(crowd)})
    dataset = COCO()
    images = [{"id": image_id, "width": SIZE[0], "height": SIZE[1]} for image_id in range(len(photos))]
    dataset.dataset = {"images": images, "annotations": annotations, "categories": [{"id": 1}]}
    dataset.createIndex()
    return dataset


def stock_scores(photos, kind, ious=None):
    predicted, labelled = zip(*photos, strict=True)
    stock = COCOeval(stock_dataset(labelled), stock_dataset(predicted), kind)
    stock.params.maxDets, stock.params.areaRng = [1000], stock.params.areaRng[:1]
    stock.params.iouThrs = ious or stock.params.iouThrs
    stock.evaluate()
    stock.accumulate()
    hit_ious, counted = [], 0
    for image in filter(None, stock.evalImgs):
        counted += np.sum(~image["dtIgnore"][0])
        for row in np.flatnonzero((image["dtMatches"][0] > 0) & ~image["dtIgnore"][0]):
            column = stock.cocoGt.getAnnIds([image["image_id"]]).index(image["dtMatches"][0, row])
            hit_ious.append(stock.ious[image["image_id"], 1][row, column])
    precision = stock.eval["precision"]
    return {
        "map": precision.mean(),
        "ap50": precision[0].mean(),
        "ap75": precision[5:6].sum() / 101,
        "precision": len(hit_ious) / counted,
        "recall": stock.eval["recall"][0].item(),
        "matched_iou": np.mean(hit_ious),
    }


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.integers(0, 2**32 - 1))
def test_scores_agree_with_pycocotools_on_dense_masks(seed):
    rng = np.random.default_rng(seed)
    photos = [random_photo(rng, *counts) for counts in [(0, 0), (0, 3), (4, 0), (25, 130), (6, 9), (1, 1)]]
    on_boxes, loose = stock_scores(photos, "bbox"), stock_scores(photos, "bbox", [0.3])
    always = {"box_ap50": on_boxes["ap50"], "loose_ap": loose["map"]}
    always |= {"loose_precision": loose["precision"], "loose_recall": loose["recall"]}

    shared = united = 0
    for predicted, labelled in photos:
        objects, crowds = dense(labelled[~labelled.crowd]).any(axis=0), dense(labelled[labelled.crowd]).any(axis=0)
        shared += np.sum(dense(predicted).any(axis=0) & objects)
        united += np.sum(dense(predicted).any(axis=0) & ~crowds | objects)
    on_masks = stock_scores(photos, "segm") | {"semantic_iou": shared / united, "dice": 2 * shared / (shared + united)}

    for prepare, expected in [(replace, on_masks | always), (without_masks, on_boxes | always)]:
        metrics = pool([match_photo(predicted, prepare(labelled)) for predicted, labelled in photos])
        assert {name: metrics[name] for name in expected} == pytest.approx(expected, abs=1e-6)
