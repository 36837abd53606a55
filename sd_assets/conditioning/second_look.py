"""Saliency for distant towers, which are a cell or two wide in the whole photo's map."""

import math

import cv2
import numpy as np

from sd_assets.conditioning.maps import PhotoMap, predict_saliency
from sd_resources.flights.decoding import decode_views
from sd_resources.models.roles import SaliencyModel
from sd_resources.structures import Photo, View

SUSPICIOUS = 0.3
LEAST_CELLS, MARGIN_CELLS = 4, 3
LARGEST_SHARE = 0.15
"""Of the photo. A look at more than this would magnify too little."""
MOST_LOOKS = 3
ZOOM = 8


def saliency_with_second_look(photo: Photo, model: SaliencyModel) -> PhotoMap:
    coarse = predict_saliency(photo, model)
    grid_wh = coarse.values.shape[::-1]
    cell, seen_pixels = np.tile(np.divide(photo.size_wh, grid_wh), 2), math.prod(model.input_size(photo.size_wh))
    spots = {spot: View(*np.rint(spot * cell).astype(int).tolist()) for spot in small_spots(coarse.values)}
    spots = {spot: view for spot, view in spots.items() if math.prod(view.size_wh) >= seen_pixels}
    if not spots:
        return coarse
    values, views = coarse.resized((ZOOM * grid_wh[0], ZOOM * grid_wh[1])), list(spots.values())
    crops = decode_views(photo, views, [model.input_size(view.size_wh) for view in views])
    for spot, crop in reversed(list(zip(spots, crops, strict=True))):
        window = View(*(ZOOM * edge for edge in spot))
        values[window.slices] = cv2.resize(model.saliency(crop), window.size_wh)
    return PhotoMap(values.astype(np.float16))


def small_spots(values: np.ndarray) -> list[View]:
    """Rectangles of cells around what may be a distant tower, the largest first."""
    _, _, stats, _ = cv2.connectedComponentsWithStats((values >= SUSPICIOUS).view(np.uint8))
    spots = []
    for x, y, width, height, cells in sorted(stats[1:].tolist(), key=lambda row: -row[4])[:MOST_LOOKS]:
        corners = np.add([x, y, x + width, y + height], MARGIN_CELLS * np.array([-1, -1, 1, 1]))
        spot = View(*corners.clip(0, values.shape[::-1] * 2).tolist())
        if cells >= LEAST_CELLS and math.prod(spot.size_wh) <= LARGEST_SHARE * values.size:
            spots.append(spot)
    return spots
