"""Each result of conditioning, drawn over a reduced copy of its photo."""

import cv2
import numpy as np

from sd_assets.conditioning.maps import PhotoMap
from sd_assets.conditioning.priors import Prior
from sd_assets.conditioning.views import Views
from sd_assets.delivery.pictures import draw_boxes
from sd_resources.structures import Size, View

BACKGROUND_BRIGHTNESS = 0.25


def draw_saliency(rgb: np.ndarray, size_wh: Size, saliency: PhotoMap) -> np.ndarray:
    return _heat_map(saliency.resized(_size_of(rgb)) * 255)


def draw_depth(rgb: np.ndarray, size_wh: Size, depth: PhotoMap) -> np.ndarray:
    return _heat_map(depth.resized(_size_of(rgb)))


def draw_prior(rgb: np.ndarray, size_wh: Size, prior: Prior) -> np.ndarray:
    brightness = prior.coverage(View.whole(size_wh), _size_of(rgb)).clip(BACKGROUND_BRIGHTNESS)
    return (rgb * brightness[..., None]).astype(np.uint8)


def draw_views(rgb: np.ndarray, size_wh: Size, views: Views) -> np.ndarray:
    return draw_boxes(rgb, size_wh, np.reshape(views.views, (-1, 4)))


def _heat_map(levels: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(
        cv2.applyColorMap(levels.clip(0, 255).astype(np.uint8), cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB
    )


def _size_of(rgb: np.ndarray) -> Size:
    return rgb.shape[1], rgb.shape[0]
