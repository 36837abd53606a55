"""A lattice tower or a pole, with tiers of sector frames and the clutter that real ones carry."""

import numpy as np

from sd_resources.flights.sample.components import BRACKET, CABLE, add_dish, add_panel, add_radio, plastic
from sd_resources.flights.sample.solids import UP, Solids, heading

# Pairs of colours that alternate up the mast: galvanised, weathered, red and white, rusty, painted.
_PAINTS = np.array(
    [
        [(0.62, 0.64, 0.66), (0.58, 0.6, 0.62)],
        [(0.33, 0.35, 0.38), (0.38, 0.39, 0.4)],
        [(0.78, 0.2, 0.13), (0.9, 0.89, 0.87)],
        [(0.7, 0.4, 0.24), (0.5, 0.3, 0.22)],
        [(0.78, 0.77, 0.72), (0.74, 0.73, 0.7)],
    ]
)


def build_tower(rng: np.random.Generator) -> tuple[Solids, float]:
    """The tower with all that it carries, and its height."""
    scene, kind = Solids(), rng.choice(["lattice", "monopole", "slim pole"], p=[0.66, 0.2, 0.14])
    height = rng.uniform(14, 20) if kind == "slim pole" else rng.uniform(26, 42)
    if kind == "lattice":
        paint, radius = rng.choice(_PAINTS, p=[0.3, 0.2, 0.25, 0.2, 0.05]), rng.uniform(0.55, 1.1)
        _add_lattice(scene, rng, height, radius, paint)
    else:
        paint, radius = _PAINTS[rng.choice([0, 1, 4])], rng.uniform(0.1, 0.2) * (1 if kind == "slim pole" else 2.2)
        _add_pole(scene, rng, height, radius, paint)
    _add_fittings(scene, rng, height, radius)
    level = height - rng.uniform(0.8, 1.5)
    for _ in range(1 if kind == "slim pole" else rng.integers(1, 4)):
        _add_tier(scene, rng, level, radius, paint[0] if rng.random() < 0.5 else _PAINTS[rng.integers(2), 0])
        level -= rng.uniform(3, 6.5)
    for _ in range(rng.integers(0, 4)):
        front = heading(rng.uniform(0, 2 * np.pi))
        add_dish(scene, rng, front * (radius + 0.1) + UP * (height - rng.uniform(3, 10)), front)
    return scene, height


def _add_lattice(scene: Solids, rng: np.random.Generator, height: float, radius: float, paint: np.ndarray) -> None:
    legs = np.array([heading(turn) for turn in np.linspace(0, 2 * np.pi, rng.integers(3, 5), endpoint=False) + 0.4])
    flare, thickness, crossed = rng.uniform(0, 0.09), rng.uniform(0.08, 0.15), rng.random() < 0.7
    level, upper = height, legs * radius + UP * height
    while level > 0:
        level = max(level - 1.9 * np.hypot(*upper[0, :2]), 0)
        lower = legs * (radius + flare * max(height - 10 - level, 0)) + UP * level
        colour = paint[int((height - level) / 5.5) % 2] * rng.uniform(0.9, 1.05)
        for foot, top, next_foot, next_top in zip(
            lower, upper, np.roll(lower, 1, 0), np.roll(upper, 1, 0), strict=True
        ):
            scene.add("rod", foot, top - foot, thickness, colour)
            scene.add("box", top - UP * 0.1, UP * 0.2, (thickness * 1.9, thickness), colour * 0.9)
            for start, end in [(top, next_top), (foot, next_top), (next_foot, top)][: 2 + crossed]:
                scene.add("box", start, end - start, thickness * 0.42, colour)
        upper = lower


def _add_pole(scene: Solids, rng: np.random.Generator, height: float, radius: float, paint: np.ndarray) -> None:
    for top in np.arange(height, 0, -2.5):
        diameter, colour = 2 * radius * (1 + (height - top) * 0.02), paint[0] * rng.uniform(0.94, 1.03)
        scene.add("drum", UP * top, -UP * min(top, 2.5), diameter, colour)
        if rng.random() < 0.5:
            scene.add("drum", UP * top, UP * 0.08, diameter + 0.14, colour * 0.8)


def _add_fittings(scene: Solids, rng: np.random.Generator, height: float, radius: float) -> None:
    """A ladder, the feeder cables, a lightning rod and perhaps a beacon."""
    out, top = heading(rng.uniform(0, 2 * np.pi)), UP * height
    side, inset = np.cross(out, UP), radius * 0.4 if radius > 0.5 else radius * 1.3
    for level in np.arange(0, height - 2.5, 2):
        for rail in (-0.18, 0.18):
            scene.add("rod", out * inset + side * rail + UP * level, UP * 2, 0.035, BRACKET)
        for rung in np.arange(0, 2, 0.4):
            scene.add("rod", out * inset - side * 0.18 + UP * (level + rung), side * 0.36, 0.025, BRACKET)
    for offset in rng.uniform(-0.45, 0.45, rng.integers(2, 12)):
        points = (
            -out * inset + side * offset * radius + np.linspace(0 * UP, top - UP, 16) + rng.normal(0, 0.02, (16, 3))
        )
        for point, step in zip(points[:-1], np.diff(points, axis=0), strict=True):
            scene.add("rod", point, step, 0.05, CABLE)
    scene.add("rod", top + side * radius * 0.6 - UP, UP * rng.uniform(2, 4.5), rng.uniform(0.025, 0.06), plastic(rng))
    if rng.random() < 0.5:
        lamp = top + UP * rng.uniform(0.4, 1.2)
        scene.add("rod", top - UP, lamp - top + UP, 0.09, BRACKET)
        scene.add("drum", lamp, UP * 0.25, 0.32, plastic(rng))
        scene.add("drum", lamp + UP * 0.25, UP * 0.3, 0.29, (0.5, 0.07, 0.09))
        scene.add("dome", lamp + UP * 0.55, UP * 0.08, 0.31, plastic(rng))


def _add_tier(scene: Solids, rng: np.random.Generator, level: float, radius: float, steel: np.ndarray) -> None:
    sectors, slots = rng.choice([3, 3, 3, 4]), rng.choice([1, 2, 2, 3, 3, 4])
    reach = radius + rng.uniform(0.2, 0.8) + 0.14 * slots
    half = reach * rng.uniform(0.6, 1.1) * 3 / sectors if slots > 1 else 0.25
    lengths = np.where(rng.random(slots) < 0.12, rng.uniform(0.65, 1), rng.uniform(1.3, 2.7, slots))
    colour, pipe, radio_share = plastic(rng), rng.uniform(0.06, 0.11), rng.choice([0.1, 0.5, 0.8, 0.95])
    rails, hub, decked = [-0.5, 0.45][: rng.choice([1, 2, 2])], UP * level, rng.random() < 0.25
    for angle in rng.uniform(0, 2 * np.pi) + np.arange(sectors) * 2 * np.pi / sectors:
        front, side, overhang = heading(angle), heading(angle + np.pi / 2), half + rng.uniform(0.1, 0.6)
        centre = hub + front * reach
        for rail in rails:
            scene.add("rod", centre + UP * rail - side * overhang, side * 2 * overhang, pipe, steel)
            for end in (centre - side * half * 0.7, centre + side * half * 0.7):
                scene.add("box", hub + UP * rail, end - hub, pipe * 0.9, steel * 0.9, UP)
                scene.add("rod", hub + UP * (rail - 0.9), end - hub + UP * 0.9, pipe * 0.6, steel * 0.8)
        if decked:
            scene.add("box", centre - front * 0.35 - UP * 0.5, UP * 0.05, (2 * half, 0.55), steel * 0.6, front)
        for offset, length in zip(np.linspace(-half, half, slots) * (slots > 1), lengths, strict=True):
            mount, pole = centre + side * offset + front * pipe, max(length, 1.5) + rng.uniform(-0.1, 0.8)
            scene.add("drum", mount - UP * pole * 0.54, UP * pole, pipe, _PAINTS[0, 0] * rng.uniform(0.7, 1.25))
            for rail in rails:
                scene.add("box", mount + UP * (rail - 0.08), UP * 0.16, (0.18, 0.2), BRACKET, front)
            if slots > 1 and rng.random() < 0.12:
                continue
            tint = (colour if rng.random() < 0.8 else plastic(rng)) * rng.uniform(0.95, 1.03)
            feet = [
                add_panel(scene, rng, mount + UP * rng.normal(0, 0.1), heading(rng.normal(angle, 0.2)), length, tint)
            ]
            for drop, share in ((0.45, 0.8), (-0.4, 0.45)):
                if rng.random() < radio_share * share:
                    feet.append(add_radio(scene, rng, mount + UP * drop, -heading(rng.normal(angle, 0.4))))
            if rng.random() < radio_share * 0.25:
                scene.add("rod", mount, -UP * (length / 2 + 1.1), pipe, BRACKET)
                feet.append(add_radio(scene, rng, mount - UP * (length / 2 + 0.65), front))
            _add_jumpers(scene, rng, feet, hub + front * radius * 0.5)
        if rng.random() < radio_share * 0.6:
            mount = hub + front * radius * 0.9 + UP * rng.uniform(-2, 0.9)
            scene.add("rod", mount - UP * 0.7, UP * 1.4, pipe, steel)
            _add_jumpers(scene, rng, [add_radio(scene, rng, mount, front)], hub - UP)


def _add_jumpers(scene: Solids, rng: np.random.Generator, feet: list[np.ndarray], trunk: np.ndarray) -> None:
    for start, end in zip(feet, [*feet[1:], trunk], strict=True):
        for _ in range(rng.integers(1, 4)):
            plug, socket, sway = rng.normal(0, 0.06, (3, 3)) * (1, 1, 0.2)
            sag = sway - UP * (rng.uniform(0.15, 0.5) + abs(start[2] - end[2]) * 0.3)
            scene.cable(start + plug, end + socket, sag, rng.uniform(0.018, 0.04), CABLE)
