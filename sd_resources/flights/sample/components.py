"""Panels, radios and dishes. Their brackets and cables belong to the structure."""

import numpy as np

from sd_resources.flights.sample.solids import UP, Shape, Solids, unit

CABLE = (0.07, 0.07, 0.08)
BRACKET = (0.45, 0.46, 0.47)
_PLASTICS = np.array(
    [(0.93, 0.93, 0.93), (0.88, 0.9, 0.92), (0.76, 0.78, 0.79), (0.88, 0.85, 0.76), (0.64, 0.66, 0.67)]
)


def plastic(rng: np.random.Generator) -> np.ndarray:
    return rng.choice(_PLASTICS, p=[0.35, 0.2, 0.2, 0.15, 0.1])


def add_panel(
    scene: Solids, rng: np.random.Generator, mount: np.ndarray, front: np.ndarray, length: float, colour: np.ndarray
) -> np.ndarray:
    """A panel in front of the point `mount` on a pipe. Returns its foot, where the jumpers plug in."""
    owner, side = scene.new_component("panel"), np.cross(front, UP)
    width = float(np.clip(length / rng.uniform(3.5, 10), 0.17, 0.6)) if length > 1 else length / rng.uniform(1.8, 3)
    depth, tilt = rng.uniform(0.1, 0.22), rng.exponential(0.035)
    axis = unit(UP + front * tilt + side * rng.normal(0, 0.008)) * length
    foot = mount + front * (0.14 + depth / 2) - UP * length / 2
    shapes: tuple[Shape, ...] = ("radome", "box", "drum")
    shape, cap = shapes[rng.choice(3, p=[0.72, 0.2, 0.08])], colour * rng.uniform(0.65, 1)
    scene.add(shape, foot, axis, (width, depth), colour, front, owner)
    for place in (-0.003, 0.985) if rng.random() < 0.6 else ():
        scene.add(shape, foot + axis * place, axis * 0.018, (width * 1.03, depth * 1.05), cap, front, owner)
    back = foot - front * depth * 0.45 + axis * 0.02
    scene.add("box", back, axis * 0.96, (width * 0.78, depth * 0.2), colour * rng.uniform(0.65, 1), front, owner)
    for face in (1, -1.12):
        if rng.random() < 0.4:
            sticker = foot + axis * rng.uniform(0.04, 0.25) + front * face * depth / 2
            ink = rng.uniform(0.3, 0.8) + rng.normal(0, 0.1, 3)
            scene.add("box", sticker, axis * 0.035, (width * 0.3, 0.01), ink, front, owner)
    for place in (0.12, 0.88):
        scene.add("box", back + axis * place, -front * (0.2 + tilt * length * place), (0.12, 0.07), BRACKET, UP)
    for offset in np.linspace(-0.3, 0.3, rng.integers(2, 6)):
        scene.add("rod", foot + side * width * offset, -UP * rng.uniform(0.06, 0.16), 0.03, BRACKET)
    return foot


def add_radio(scene: Solids, rng: np.random.Generator, mount: np.ndarray, front: np.ndarray) -> np.ndarray:
    """A finned or plain box in front of the point `mount`. Returns its foot."""
    owner, side, colour = scene.new_component("radio"), np.cross(front, UP), plastic(rng) * rng.uniform(0.85, 1)
    width, depth, height = rng.uniform((0.27, 0.14, 0.36), (0.46, 0.3, 0.75))
    foot, finned = mount + front * (0.07 + depth / 2) - UP * height / 2, rng.random() < 0.5
    shape: Shape = "box" if finned or rng.random() < 0.5 else "radome"
    scene.add(shape, foot, UP * height, (width, depth), colour * (0.8 if finned else 1), front, owner)
    scene.add(shape, foot - UP * 0.04, UP * 0.08, (width * 0.9, depth * 0.9), colour * 0.6, front, owner)
    lid = foot + front * depth / 2 + UP * height * 0.08
    if finned:
        for offset in np.linspace(-0.47, 0.47, rng.integers(8, 15)):
            scene.add("box", lid + side * width * offset, UP * height * 0.88, (0.014, 0.06), colour, front, owner)
    else:
        scene.add("box", lid, UP * height * rng.uniform(0.3, 0.85), (width * 0.8, 0.03), colour * 0.96, front, owner)
        scene.add("box", lid + UP * 0.05, UP * 0.05, (0.09, 0.04), rng.uniform(0.2, 0.7) * colour, front, owner)
    return foot


def add_dish(scene: Solids, rng: np.random.Generator, mount: np.ndarray, front: np.ndarray) -> None:
    owner, colour, diameter = scene.new_component("dish"), plastic(rng), rng.uniform(0.45, 1.4)
    rim, drum = mount + front * (0.25 + diameter / 4), front * diameter * rng.uniform(0.12, 0.45)
    scene.add("dome", rim, -front * diameter / 4, diameter, colour * 0.85, UP, owner)
    scene.add("drum", rim, drum, diameter, colour * 0.95, UP, owner)
    scene.add("dome", rim + drum, front * diameter * rng.uniform(0.02, 0.2), diameter, colour, UP, owner)
    scene.add("box", mount, front * 0.3, 0.18, BRACKET, UP)
    scene.add("drum", mount - UP * 0.7, UP * 1.4, 0.1, BRACKET)
