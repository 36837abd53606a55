"""Equations 5 to 17 of the paper, transcribed literally on full-size arrays. Slow, and shares no code with the product.

Pictures are (H, W) arrays. A box is (x0, y0, x1, y1) in pixels, with exclusive right and bottom edges.
"""

import math
from itertools import product

import numpy as np


def upsample(values, size_wh):
    """Bilinear, with the centres of pixels at half-integers."""
    result = np.asarray(values, np.float64)
    for axis, pixels in enumerate(size_wh[::-1]):
        cells = result.shape[axis]
        centres = (np.arange(pixels) + 0.5) * cells / pixels
        result = np.apply_along_axis(
            lambda line, at: np.interp(at, np.arange(len(line)) + 0.5, line), axis, result, centres
        )
    return result


def saliency_mask(saliency, threshold):
    """(5)"""
    return saliency >= threshold


def depth_map(predicted, size_wh):
    """(6), from 0 to 255 after upsampling."""
    depth = upsample(predicted, size_wh)
    span = depth.max() - depth.min()
    return (depth - depth.min()) / span * 255 if span else depth * 0


def recovery_mask(depth, threshold):
    """(7)"""
    return depth >= threshold


def union(salient, near):
    """(8)"""
    return np.logical_or(salient, near)


def _over_squares(mask, side, reduce):
    """The part of a square that lies outside the picture has no say."""
    reach, result = side // 2, np.zeros_like(mask)
    for y, x in np.ndindex(mask.shape):
        result[y, x] = reduce(mask[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1])
    return result


def smoothed(mask):
    """(9)"""
    closed = _over_squares(_over_squares(mask, 9, np.ndarray.any), 9, np.ndarray.all)
    return _over_squares(_over_squares(closed, 5, np.ndarray.all), 5, np.ndarray.any)


def largest_components(mask):
    """(10). The paper leaves ties open, so this lists every right answer."""
    unvisited, components = set(map(tuple, np.argwhere(mask).tolist())), [np.zeros_like(mask)]
    while unvisited:
        component, frontier = np.zeros_like(mask), [unvisited.pop()]
        while frontier:
            y, x = frontier.pop()
            component[y, x] = True
            neighbours = unvisited & set(product((y - 1, y, y + 1), (x - 1, x, x + 1)))
            unvisited -= neighbours
            frontier += neighbours
        components.append(component)
    largest = max(component.sum() for component in components)
    return [component for component in components if component.sum() == largest]


def conditioned(image, mask):
    """(11)"""
    return image * np.stack([mask] * 3, axis=2)


def candidates(boxes, scores, confidence):
    """(12): the numbers of the boxes that reach the confidence, best first."""
    return sorted((i for i in range(len(boxes)) if scores[i] >= confidence), key=lambda i: -scores[i])


def is_oversized(box, tower, fraction):
    ys, xs = np.nonzero(tower)
    width, height = xs.max() - xs.min() + 1, ys.max() - ys.min() + 1
    return (box[2] - box[0]) / width > fraction or (box[3] - box[1]) / height > fraction


def containment(first, second):
    """(13)"""
    width = max(min(first[2], second[2]) - max(first[0], second[0]), 0)
    height = max(min(first[3], second[3]) - max(first[1], second[1]), 0)
    return width * height / ((first[2] - first[0]) * (first[3] - first[1]))


def are_nested(first, second, threshold):
    """(14), either way round."""
    return containment(first, second) > threshold or containment(second, first) > threshold


def mean_depth(box, depth):
    """(15), over every pixel that the box touches."""
    pixels = depth[math.floor(box[1]) : math.ceil(box[3]), math.floor(box[0]) : math.ceil(box[2])]
    return pixels.sum() / pixels.size


def refined(boxes, ranked, tower, depth, max_size, max_containment, min_depth):
    """(16): those of the `ranked` numbers that pass the three rules."""
    small = [i for i in ranked if not is_oversized(boxes[i], tower, max_size)]
    distinct = []
    for i in small:
        if not any(are_nested(boxes[i], boxes[j], max_containment) for j in distinct):
            distinct.append(i)
    return [i for i in distinct if mean_depth(boxes[i], depth) >= min_depth]


def segmented(sam, image, boxes):
    """(17). `sam(image, box)` gives logits at the model's resolution."""
    return [upsample(sam(image, box), image.shape[1::-1]) > 0 for box in boxes]
