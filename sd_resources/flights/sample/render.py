"""One rendered photo with its masks."""

from dataclasses import dataclass

import cv2
import numpy as np

from sd_resources.flights.sample.backdrop import draw_backdrop
from sd_resources.flights.sample.camera import Pinhole, Shot, frame_shot
from sd_resources.flights.sample.landscape import build_landscape
from sd_resources.flights.sample.light import Light, add_noise, fractal_noise
from sd_resources.flights.sample.shading import draw_tower
from sd_resources.flights.sample.solids import Mesh
from sd_resources.flights.sample.tower import build_tower
from sd_resources.structures import Instances, Mask, Size, View

# Chosen so that seed 0, the demo, is a lattice tower seen from above.
SALT = 122
MAX_SUPERSAMPLED_PIXELS = 6e6
MAX_BACKDROP_PIXELS = 14e6
MIN_VISIBLE_SHARE = 0.15
MIN_VISIBLE_PIXELS = 6


@dataclass(frozen=True, eq=False)
class Rendering:
    """`rgb` is (H, W, 3) uint8. `instances` masks what shows of each component, and `tower` all of the tower."""

    rgb: np.ndarray
    instances: Instances
    tower: Mask


def render_photo(seed: int, size_wh: Size, shot: Shot = "head", azimuth: float = 0.0) -> Rendering:
    """The seed fixes the tower, the ground, the light and the camera's pitch; `azimuth` orbits them, in degrees."""
    tower_rng, light_rng, land_rng, camera_rng, rng = np.random.default_rng([seed, SALT]).spawn(5)
    (solids, height), light = build_tower(tower_rng), Light.random(light_rng)
    mesh, camera = solids.mesh(), frame_shot(camera_rng, shot, height, azimuth, size_wh)
    pixels = size_wh[0] * size_wh[1]
    samples = 2 if pixels <= MAX_SUPERSAMPLED_PIXELS else 1
    fine, coarse = camera.scaled(samples), camera.scaled(min(1, (MAX_BACKDROP_PIXELS / pixels) ** 0.5))

    rgb = cv2.resize(draw_backdrop(land_rng, coarse, build_landscape(land_rng, light), light), fine.size_wh)
    if pixels > MAX_BACKDROP_PIXELS:
        add_noise(rgb, fractal_noise(land_rng, 0.7) * 5)
    seen = draw_tower(rng, rgb, fine, mesh, light)
    rgb = cv2.GaussianBlur(cv2.resize(rgb, size_wh, interpolation=cv2.INTER_AREA), (0, 0), rng.uniform(0.35, 0.8))
    rgb = cv2.transform(rgb, _colour_grade(rng))
    add_noise(rgb, fractal_noise(rng, 0.1) * rng.uniform(1, 3))

    masks = {owner: _component_mask(seen, samples, camera, mesh, owner) for owner in range(1, len(solids.classes) + 1)}
    shown = {owner: mask for owner, mask in masks.items() if mask.area}
    classes = [solids.classes[owner - 1] for owner in shown]
    instances = Instances.from_masks(size_wh, list(shown.values()), classes=classes)
    return Rendering(rgb, instances, Mask.from_crop(_most_of(seen > 0, samples)))


def _colour_grade(rng: np.random.Generator) -> np.ndarray:
    """A camera's own saturation, white balance and black level, as a (3, 4) matrix."""
    saturation, black = rng.uniform(0.7, 1.05), rng.uniform(-12, 12)
    mixing = saturation * np.eye(3) + (1 - saturation) * np.array([0.3, 0.59, 0.11])
    return np.column_stack([mixing * rng.normal(1 - black / 255, 0.012, (3, 1)), np.full(3, black)])


def _most_of(covered: np.ndarray, samples: int) -> np.ndarray:
    """Pixels with most of their samples covered. The first sample breaks a tie, so that masks never overlap."""
    votes = [covered[row::samples, column::samples].view(np.uint8) for row, column in np.ndindex(samples, samples)]
    return 2 * sum(votes) + votes[0] > samples**2


def _component_mask(seen: np.ndarray, samples: int, camera: Pinhole, mesh: Mesh, owner: int) -> Mask:
    """Empty where only a sliver shows."""
    xy = camera.project(mesh.corners[mesh.owners == owner].reshape(-1, 3))[0]
    x0, y0, x1, y1 = np.clip([xy.min(axis=0), xy.max(axis=0) + 1], 0, camera.size_wh).astype(int).ravel().tolist()
    window = View(x0 * samples, y0 * samples, x1 * samples, y1 * samples)
    mask = Mask.from_crop(_most_of(seen[window.slices] == owner + 1, samples), (x0, y0))
    unhidden_area = cv2.contourArea(cv2.convexHull(xy.astype(np.float32)))
    return mask if mask.area >= max(MIN_VISIBLE_SHARE * unhidden_area, MIN_VISIBLE_PIXELS) else Mask.empty()
