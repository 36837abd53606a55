"""What lies around the tower: a map of the ground, with buildings, cars and trees on it."""

from typing import NamedTuple

import cv2
import numpy as np

from sd_resources.flights.sample.light import NOISE_SIZE, Light, fractal_noise
from sd_resources.flights.sample.solids import UP, Mesh, Solids, heading

MAP_PIXELS = 2048
MAP_METRES = 400.0
_GRASSES = np.array([(0.37, 0.46, 0.24), (0.45, 0.5, 0.27), (0.28, 0.37, 0.19), (0.55, 0.52, 0.34)])
_SOILS = np.array([(0.6, 0.52, 0.4), (0.64, 0.5, 0.4), (0.58, 0.57, 0.54), (0.42, 0.4, 0.27)])
_ROOFS = np.array([(0.9, 0.9, 0.9), (0.7, 0.72, 0.73), (0.3, 0.31, 0.33), (0.55, 0.3, 0.22), (0.78, 0.76, 0.68)])


class Landscape(NamedTuple):
    """`ground` is a repeating RGB map centred on the tower. A row of `trees` is x, y, radius and RGB."""

    ground: np.ndarray
    built: Mesh
    trees: np.ndarray


def build_landscape(rng: np.random.Generator, light: Light) -> Landscape:
    patches, woods = fractal_noise(rng, 1.25), fractal_noise(rng, 1.7) + rng.uniform(-1, 1.2)
    grass, soil = rng.choice(_GRASSES), rng.choice(_SOILS)
    cover = grass + (soil - grass) * (patches[..., None] * 0.9 - rng.uniform(0, 0.8)).clip(-0.2, 1)
    cover *= 1 - 0.5 * (woods[..., None] * 3 - 0.5).clip(0, 1)
    ground = cv2.resize((cover * 255).astype(np.uint8), (MAP_PIXELS, MAP_PIXELS))
    taken, scene, turn = np.zeros(ground.shape[:2], np.uint8), Solids(), rng.uniform(0, np.pi)

    def pave(start: np.ndarray, axis: np.ndarray, width: float, colour: np.ndarray) -> None:
        side = np.cross(axis, UP) * width / 2 / np.linalg.norm(axis)
        outline = _to_map(start + np.array([-side, side, axis + side, axis - side]), 16)
        cv2.fillConvexPoly(ground, outline, (colour * 255).tolist(), cv2.LINE_AA, 4)
        cv2.fillConvexPoly(taken, outline, 1, cv2.LINE_8, 4)

    white = np.full(3, 0.85)
    pave(heading(turn) * -9, heading(turn) * 18, 18, _SOILS[2])
    for road in range(rng.integers(3, 8)):
        along = heading(turn + road % 2 * np.pi / 2 + rng.normal(0, 0.12))
        side, width = np.cross(along, UP), rng.uniform(6, 13)
        start = side * rng.choice([-1, 1]) * rng.uniform(18, 50 + 25 * road) - along * 300
        pave(start, along * 600, width + 3, white * 0.8)
        pave(start, along * 600, width + 1, white * rng.uniform(0.35, 0.7))
        for metres in range(100, 500, 8):
            pave(start + along * metres, along * 3, 0.03, white)
            if rng.random() < 0.25:
                _add_car(scene, rng, start + along * metres + side * rng.choice([-1, 1]) * width / 4, along)
    for _ in range(rng.integers(30, 220)):
        along, corner = heading(turn + rng.integers(4) * np.pi / 2), heading(rng.uniform(0, 7)) * rng.uniform(26, 190)
        length, width, height = rng.uniform((7, 5, 2.6), (22, 11, 7))
        if not any(taken[y, x] for x, y in _to_map(corner + np.outer([0, 0.5, 1], along * length)) % MAP_PIXELS):
            pave(corner - along * 7, along * (length + 9), width + 4, white * rng.uniform(0.45, 0.85))
            pave(corner - light.sun * (1, 1, 0) * height * 0.7, along * length, width, white * 0.22)
            _add_building(scene, rng, corner, along * length, width, height)
            _add_car(scene, rng, corner - along * 6, along)
    return Landscape(ground, scene.mesh(), _plant_trees(rng, light, ground, woods, taken))


def _to_map(points: np.ndarray, subpixels: int = 1) -> np.ndarray:
    return ((points[:, :2] / MAP_METRES + 0.5) * MAP_PIXELS * subpixels).astype(np.int32)


def _add_car(scene: Solids, rng: np.random.Generator, rear: np.ndarray, along: np.ndarray) -> None:
    colour = _ROOFS[0] if rng.random() < 0.5 else rng.uniform(0.15, 0.6) + rng.normal(0, 0.08, 3)
    scene.add("box", rear + UP * 0.1, along * 4.3, (1.9, 0.3), (0.08, 0.08, 0.08), UP)
    scene.add("radome", rear + UP * 0.6, along * 4.4, (1.8, 0.75), colour, UP)
    scene.add("radome", rear + along * 0.6 + UP * 1.1, along * 2.5, (1.6, 0.6), (0.12, 0.15, 0.18), UP)
    scene.add("box", rear + along * 0.9 + UP * 1.42, along * 1.7, (1.35, 0.06), colour, UP)


def _add_building(
    scene: Solids, rng: np.random.Generator, end: np.ndarray, axis: np.ndarray, width: float, height: float
) -> None:
    wall, roof = rng.choice(_ROOFS, 2) * rng.uniform(0.85, 1, (2, 1))
    scene.add("box", end + UP * height / 2, axis, (width, height), wall, UP)
    scene.add("gable", end + UP * height - axis * 0.03, axis * 1.06, (width + 0.8, rng.uniform(0.05, 2.8)), roof, UP)
    for place in np.arange(0.1, 0.9, 0.2):
        scene.add("box", end + axis * place + UP * (height - 1.3), axis * 0.07, (width + 0.1, 1.1), wall * 0.25, UP)
    scene.add("box", end + axis * rng.uniform(0.2, 0.8), UP * (height + 1.8), (1.0, 1.6), _ROOFS[1], axis)


def _plant_trees(
    rng: np.random.Generator, light: Light, ground: np.ndarray, woods: np.ndarray, taken: np.ndarray
) -> np.ndarray:
    """Trees on free land, thick in the woods and scattered elsewhere. Darkens `ground` with their shadows."""
    places = rng.uniform(-1.5, 1.5, (36_000, 2)) * MAP_METRES
    x, y = (_to_map(places) % MAP_PIXELS).T
    wooded = woods[y * NOISE_SIZE // MAP_PIXELS, x * NOISE_SIZE // MAP_PIXELS] > 0.2
    places = places[(wooded | (rng.random(len(x)) < 0.08)) & (taken[y, x] == 0) & (np.hypot(*places.T) > 16)]
    radii = rng.uniform(1.8, 5.5, len(places))
    green = np.array([0.37, 0.49, 0.23]) * rng.uniform(0.7, 1.15) + rng.normal(0, 0.025, 3)
    colours = green * rng.uniform(0.65, 1.25, (len(places), 1)) + rng.normal(0, (0.022, 0.012, 0.02), (len(places), 3))
    shade = np.full_like(taken, 255)
    for centre, radius in zip(_to_map(places - light.sun[:2] * radii[:, None] * 1.3).tolist(), radii, strict=True):
        cv2.circle(shade, centre, int(radius * 0.9 * MAP_PIXELS / MAP_METRES), int(230 - 230 * light.direct[1]), -1)
    cv2.multiply(ground, cv2.merge([cv2.blur(shade, (5, 5))] * 3), ground, 1 / 255)
    return np.column_stack([places, radii, colours])
