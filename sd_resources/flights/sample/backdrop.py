"""The picture behind the tower."""

import cv2
import numpy as np

from sd_resources.flights.sample.camera import Pinhole
from sd_resources.flights.sample.landscape import MAP_METRES, Landscape
from sd_resources.flights.sample.light import Light, add_noise, fractal_noise, lookup
from sd_resources.flights.sample.raster import rasterise
from sd_resources.flights.sample.solids import UP, unit

LEAVES_PER_PIXEL = 0.12
MAX_LEAVES = 1_500_000


def draw_backdrop(rng: np.random.Generator, camera: Pinhole, land: Landscape, light: Light) -> np.ndarray:
    """(H, W, 3) uint8 RGB."""
    rgb = _sky_and_ground(rng, camera, land.ground, light)
    leaves, leaf_colours = _foliage(rng, camera, land.trees, light)
    corners = np.concatenate([land.built.corners, leaves])
    colours = np.concatenate([land.built.colours * light.on(land.built.normals[:, 0]), leaf_colours])
    distances = np.linalg.norm(corners[:, 0] - camera.position, axis=1)
    colours = _to_bytes(light.through_haze(colours, distances))
    # The tower is drawn over all of this, so nothing may stand between it and a camera on the ground.
    shown = (distances > np.linalg.norm(camera.position)) | (camera.position[2] > 12)
    corners, colours = corners[shown], colours[shown]
    for hits in rasterise(camera, corners):
        rgb[hits.rows, hits.columns] = colours.take(hits.faces, axis=0)
    # Mottling, so that roofs and walls are not flat.
    add_noise(rgb[camera.horizon_row :], fractal_noise(rng, 0.8) * rng.uniform(2, 6))
    return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.45, 0.9))


def _to_bytes(colours: np.ndarray) -> np.ndarray:
    return (colours * 255).clip(0, 255).astype(np.uint8)


def _sky_and_ground(rng: np.random.Generator, camera: Pinhole, ground: np.ndarray, light: Light) -> np.ndarray:
    (width, height), (east, north, altitude) = camera.size_wh, camera.position.tolist()
    clouds, grit = fractal_noise(rng, 1.75), fractal_noise(rng, 0.9)
    rgb = np.empty((height, width, 3), np.uint8)
    dx, dy, dz = camera.rays(np.arange(width), np.arange(height)[:, None])
    horizon = camera.horizon_row
    if horizon:
        rise = dz[:horizon] + 0.35
        cloud = lookup(clouds, dx[:horizon] / rise * 0.3, dy[:horizon] / rise * 0.3)[..., None] - light.cloud_level
        sky = (light.zenith + (light.horizon - light.zenith) * np.exp(-6 * dz[:horizon, :1, None])).astype(np.float32)
        rgb[:horizon] = _to_bytes(sky + (0.95 - 0.07 * cloud.clip(0, 4) - sky) * (cloud * 0.8).clip(0, 0.9))
    if horizon < height:
        depth = -altitude / dz[horizon:]
        x, y = east + dx[horizon:] * depth, north + dy[horizon:] * depth
        texture = 1 + 0.06 * lookup(grit, x / 23, y / 23) + 0.05 * lookup(grit, y / 110, x / 110)
        colours = lookup(ground, x / MAP_METRES + 0.5, y / MAP_METRES + 0.5) * texture[..., None]
        colours *= (light.on(UP[None]) / 255).astype(np.float32)
        rgb[horizon:] = _to_bytes(light.through_haze(colours, depth[:, :1]))
    return rgb


def _foliage(
    rng: np.random.Generator, camera: Pinhole, trees: np.ndarray, light: Light
) -> tuple[np.ndarray, np.ndarray]:
    """Quads and colours of leaves, in clumps around each crown. A tree that looks larger gets more and finer leaves."""
    crowns = trees[:, :3] * (1, 1, 1.3)
    xy, depths = camera.project(crowns)
    pixels = trees[:, 2] * camera.focal / depths.clip(10)
    middle = np.divide(camera.size_wh, 2)
    weights = pixels**2 * ((depths > 10) & (np.abs(xy - middle) < middle + 1.5 * pixels[:, None]).all(axis=1))
    budget = min(LEAVES_PER_PIXEL * np.prod(camera.size_wh), MAX_LEAVES)
    counts = np.ceil(weights * min(0.9, budget / max(weights.sum(), 1))).astype(int)
    tree = np.arange(len(trees)).repeat(counts)
    clumps = unit(rng.standard_normal((997, 3)) + UP * 0.5) * rng.uniform(0.55, 0.85, (997, 1))
    clump = clumps[(tree * 31 + rng.integers(28, size=len(tree))) % len(clumps)]
    outward = unit(rng.standard_normal((len(tree), 3)) + UP * 0.4)
    offsets, radii = clump + outward * 0.27, trees[tree, 2:3]
    outlines = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]) + rng.normal(0, 0.35, (61, 4, 2))
    leaves = (outlines @ camera.axes[:2])[np.arange(len(tree)) % len(outlines)]
    leaves *= (radii * 1.7 / np.sqrt(counts[tree, None] + 2))[:, None]
    leaves += (crowns[tree] + offsets * radii * (1, 1, 1.3))[:, None]
    openness = (0.62 + 0.35 * offsets[:, 2:] + 0.2 * outward[:, 2:]) * rng.uniform(0.7, 1.4, radii.shape)
    return leaves, trees[tree, 3:] * light.on(unit(outward + clump)) * openness
