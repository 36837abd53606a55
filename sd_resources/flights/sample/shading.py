"""The tower's own pixels: smooth shading, cast shadows and stains."""

import numpy as np

from sd_resources.flights.sample.camera import Pinhole
from sd_resources.flights.sample.light import NOISE_SIZE, Light, fractal_noise
from sd_resources.flights.sample.raster import fit_planes, rasterise
from sd_resources.flights.sample.solids import UP, Mesh, unit

SHADOW_SIZE = 640
SHADOW_METRES = 11


def draw_tower(rng: np.random.Generator, rgb: np.ndarray, camera: Pinhole, mesh: Mesh, light: Light) -> np.ndarray:
    """Paints over `rgb`, and returns an (H, W) uint8 map: 0 off the tower, else 1 + the owner of what is seen."""
    head = UP * (mesh.corners[mesh.owners > 0, :, 2].max() - 3)
    sun = Pinhole.looking_at(head, head + light.sun * 200, 200 / SHADOW_METRES, (SHADOW_SIZE, SHADOW_SIZE))
    # Only faces turned from the sun cast shadows, so that a lit face never shadows itself.
    casters = np.full(sun.size_wh, np.inf, np.float32)
    for hits in rasterise(sun, mesh.corners[mesh.normals.sum(axis=1) @ light.sun < 0]):
        casters[hits.rows, hits.columns] = hits.depths
    casters[[0, -1]] = casters[:, [0, -1]] = np.inf

    towards = unit(camera.position - mesh.corners[:, 0])
    facing = (mesh.normals.sum(axis=1) * towards).sum(axis=1) > -0.4
    corners, normals, colours, owners = (field[facing] for field in mesh)
    glint = (normals @ unit(towards[facing] + light.sun)[..., None])[..., 0].clip(0) ** 24
    inner = np.exp(-np.hypot(corners[..., 0], corners[..., 1]) / 1.2) * rng.uniform(0.2, 0.6)
    inner[owners > 0] *= 0.5
    skylight = (0.92 + 0.22 * normals[..., 2] + 0.12 * normals @ light.sun) * (1 - inner)
    sunlight = (normals @ light.sun).clip(0) ** 0.7 + 0.25 * glint
    xy, _ = camera.project(corners)
    planes = np.array([fit_planes(xy, skylight), fit_planes(xy, sunlight)], np.float32)
    colours = colours * np.where(owners > 0, 1, rng.uniform(0.65, 1))[:, None]
    tints = (np.array([light.ambient, light.direct])[:, None] * colours * 255).astype(np.float32)
    stains = (fractal_noise(rng, 1.1) + 0.5).clip(0)
    grime = np.where(owners > 0, rng.uniform(0.005, 0.05), rng.uniform(0.06, 0.18)).astype(np.float32)

    seen = np.zeros(rgb.shape[:2], np.uint8)
    for rows, columns, faces, depths in rasterise(camera, corners):
        a, b, c = planes.take(faces, axis=2).swapaxes(0, 1)
        strengths = (a * columns.astype(np.float32) + b * rows.astype(np.float32) + c).clip(0, 1.3)
        points = np.array(camera.rays(columns, rows)) * depths + camera.position.astype(np.float32)[:, None]
        # What hides the sun hides some of the sky too.
        strengths *= 1 - (1 - _sunlit(sun, casters, points)) * np.array([[0.12], [1]], np.float32)
        # Stretched upright, as rain leaves them.
        down, across = (np.array([[0, 0, 40], [170, 110, 0]], np.float32) @ points).astype(np.int32) & NOISE_SIZE - 1
        strengths *= 1 - grime[faces] * stains.take(down * NOISE_SIZE + across)
        sky, direct = tints.take(faces, axis=1) * strengths[..., None]
        lit = sky + direct
        rgb[rows, columns] = (lit - 0.55 * (lit - 205).clip(0)).clip(0, 255)
        seen[rows, columns] = owners[faces] + 1
    return seen


def _sunlit(sun: Pinhole, casters: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The share of sunlight that reaches each of (3, N) points: a bilinear blend of four depth tests."""
    local = sun.axes.astype(np.float32) @ (points - sun.position.astype(np.float32)[:, None])
    place = (local[:2] * (sun.focal / local[2]) + SHADOW_SIZE / 2 - 0.5).clip(0, SHADOW_SIZE - 1.001)
    (column, row), (right, down) = place.astype(np.int32), place - np.floor(place)
    first, depths = row * SHADOW_SIZE + column, local[2] - 0.03
    a, b, c, d = (casters.take(first + step) > depths for step in (0, 1, SHADOW_SIZE, SHADOW_SIZE + 1))
    return (a * (1 - right) + b * right) * (1 - down) + (c * (1 - right) + d * right) * down
