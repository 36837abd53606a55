import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools import mask as coco_mask

from sd_resources.structures import Boxes, SoftMask, box_iou

quick = settings(derandomize=True, deadline=None)
xywh = arrays(float, st.tuples(st.integers(1, 5), st.just(4)), elements=st.integers(0, 30))


def numbered(count):
    xyxy = [(row, 0, row + 1, 1) for row in range(count)]
    return Boxes(xyxy, np.arange(count), tuple(SoftMask(np.ones((1, 1)), box) for box in xyxy))


def test_empty_boxes():
    assert len(Boxes.merge([])) == len(Boxes.merge([Boxes.empty(), numbered(2)[:0]]).shifted(1, 1)) == 0
    assert box_iou(Boxes.empty().xyxy, numbered(2).xyxy).shape == (0, 2)


@quick
@given(st.permutations(range(5)), st.integers(0, 5))
def test_scores_and_masks_stay_with_their_boxes(order, cut):
    shuffled = numbered(5)[np.array(order)]
    boxes = Boxes.merge([shuffled[cut:], shuffled[np.arange(5) < cut]]).shifted(10, 3)
    assert boxes.scores.tolist() == (boxes.xyxy[:, 0] - 10).tolist() == order[cut:] + order[:cut]
    assert [list(mask.xyxy) for mask in boxes.masks] == boxes.xyxy.tolist()
    assert boxes.xyxy.dtype == boxes.scores.dtype == np.float32


def test_boxes_with_and_without_masks_do_not_mix():
    with pytest.raises(ValueError, match="per box"):
        Boxes.merge([numbered(1), Boxes([0, 0, 1, 1], [1])])


@quick
@given(xywh, xywh)
def test_iou_equals_pycocotools(first, second):
    corners = (np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]) for boxes in (first, second))
    assert box_iou(*corners) == pytest.approx(coco_mask.iou(first, second, [0] * len(second)))
