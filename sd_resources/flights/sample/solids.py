"""Scenes as stretched copies of a few unit solids."""

from collections import defaultdict
from typing import Any, Literal, NamedTuple

import numpy as np

Shape = Literal["rod", "drum", "dome", "box", "radome", "gable"]
UP = np.array([0.0, 0.0, 1.0])


class Mesh(NamedTuple):
    """Flat quads: `corners` and `normals` are (N, 4, 3), `colours` (N, 3) RGB in 0..1 and `owners` (N,)."""

    corners: np.ndarray
    normals: np.ndarray
    colours: np.ndarray
    owners: np.ndarray


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def heading(angle: float, elevation: float = 0.0) -> np.ndarray:
    return np.array([np.cos(angle) * np.cos(elevation), np.sin(angle) * np.cos(elevation), np.sin(elevation)])


def _oval(sides: int, squareness: float = 1.0) -> np.ndarray:
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    return np.sign(circle) * np.abs(circle) ** (1 / squareness) / 2


def _lathe(outline: Any, rings: list[tuple[float, float]], smooth: bool) -> np.ndarray:
    """(2, N, 4, 3) corners and normals of an outline that is swept through rings of (height, scale)."""
    grid = np.array([[(x * scale, y * scale, z) for x, y in outline] for z, scale in rings])
    turned = np.roll(grid, -1, axis=1)
    corners = np.stack([grid[:-1], turned[:-1], turned[1:], grid[1:]], axis=2)
    faces = unit(np.cross(corners[:, :, 2] - corners[:, :, 0], corners[:, :, 3] - corners[:, :, 1]))
    before, after = (unit(faces + smooth * np.roll(faces, step, axis=1)) for step in (1, -1))
    return np.stack([corners, np.stack([before, after, after, before], axis=2)]).reshape(2, -1, 4, 3)


_CAPPED = [(0.0, 0.0), (0.0, 1.0), (1.0, 1.0), (1.0, 0.0)]
_SHAPES = {
    "rod": _lathe(_oval(6), _CAPPED[1:3], smooth=True),
    "drum": _lathe(_oval(20), _CAPPED, smooth=True),
    "dome": _lathe(_oval(20), [(0, 0), (0, 1), (0.4, 0.85), (0.75, 0.55), (0.95, 0.25), (1, 0)], smooth=True),
    "box": _lathe([(0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)], _CAPPED, smooth=False),
    "radome": _lathe(_oval(20, 2.6), [(0, 0), (0, 0.94), (0.01, 1), (0.99, 1), (1, 0.9), (1, 0)], smooth=True),
    "gable": _lathe([(0.5, 0), (0, 1), (-0.5, 0)], _CAPPED, smooth=False),
}


class Solids:
    """A growing scene. A solid's `owner` is 0 for structure, or its component's place in `classes`, from 1."""

    def __init__(self) -> None:
        self.classes: list[str] = []
        self._rows: dict[Shape, list[tuple[Any, ...]]] = defaultdict(list)

    def new_component(self, name: str) -> int:
        self.classes.append(name)
        return len(self.classes)

    def add(
        self, shape: Shape, start: Any, axis: Any, size: Any, colour: Any, front: Any = (0.8, 0.5, 0.3), owner: int = 0
    ) -> None:
        """A solid from `start` along `axis`. `size` is a diameter, or a width and a depth that runs towards `front`."""
        self._rows[shape].append((start, axis, size if isinstance(size, tuple) else (size, size), colour, front, owner))

    def cable(self, start: np.ndarray, end: np.ndarray, sag: np.ndarray, diameter: float, colour: Any) -> None:
        along = np.linspace(0, 1, 9)[:, None]
        points = start + (end - start) * along**2 * (3 - 2 * along) + sag * 4 * along * (1 - along)
        for point, step in zip(points[:-1], np.diff(points, axis=0), strict=True):
            self.add("rod", point, step * 1.1, diameter, colour)

    def mesh(self) -> Mesh:
        return Mesh(*map(np.concatenate, zip(*map(self._place, self._rows), strict=True)))

    def _place(self, shape: Shape) -> Mesh:
        starts, axes, sizes, colours, fronts, owners = map(np.array, zip(*self._rows[shape], strict=True))
        across = unit(np.cross(fronts, axes))
        frames = np.stack([across * sizes[:, :1], np.cross(unit(axes), across) * sizes[:, 1:], axes], axis=1)
        corners, normals = _SHAPES[shape].reshape(2, -1, 3)
        count = len(corners) // 4
        return Mesh(
            (corners @ frames + starts[:, None]).reshape(-1, 4, 3),
            unit(normals @ (frames / (frames**2).sum(axis=2, keepdims=True))).reshape(-1, 4, 3),
            colours.repeat(count, axis=0),
            owners.repeat(count),
        )
