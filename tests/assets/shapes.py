"""Instances that are easy to reason about."""

from dataclasses import replace

import numpy as np

from sd_resources.structures import Instances, Mask

SIZE = (90, 60)


def rectangles(boxes, scores=None, classes=(), size_wh=SIZE):
    masks = [Mask.from_crop(np.ones((y1 - y0, x1 - x0), bool), (x0, y0)) for x0, y0, x1, y1 in boxes]
    return Instances.from_masks(size_wh, masks, scores, classes)


def without_masks(instances):
    return replace(instances, masks=(None,) * len(instances))
