"""A pinhole camera, and where it stands for each kind of shot."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from sd_resources.flights.sample.solids import UP, heading, unit
from sd_resources.structures import Size

Shot = Literal["close", "head", "tower", "distant"]


@dataclass(frozen=True)
class Pinhole:
    """The rows of `axes` point right, down and forward. `zoom` is the focal length in frame heights."""

    position: np.ndarray
    axes: np.ndarray
    zoom: float
    size_wh: Size

    @classmethod
    def looking_at(cls, target: np.ndarray, position: np.ndarray, zoom: float, size_wh: Size) -> Self:
        forward = unit(target - position)
        right = unit(np.cross(forward, UP))
        return cls(position, np.stack([right, np.cross(forward, right), forward]), zoom, size_wh)

    @property
    def focal(self) -> float:
        return self.zoom * self.size_wh[1]

    @property
    def horizon_row(self) -> int:
        """How many rows of the frame look at the sky."""
        return int((self.rays(np.zeros(1), np.arange(self.size_wh[1]))[2] > -1e-3).sum())

    def scaled(self, factor: float) -> Self:
        return replace(self, size_wh=(round(self.size_wh[0] * factor), round(self.size_wh[1] * factor)))

    def project(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixel positions (..., 2) and depths (...) of points (..., 3)."""
        local = ((points.reshape(-1, 3) - self.position) @ self.axes.T).reshape(points.shape)
        return local[..., :2] * (self.focal / local[..., 2:].clip(0.1)) + np.divide(self.size_wh, 2), local[..., 2]

    def rays(self, columns: np.ndarray, rows: np.ndarray) -> list[np.ndarray]:
        """The x, y and z (float32) of the rays through these pixels, per metre of depth."""
        x = (columns.astype(np.float32) + 0.5 - self.size_wh[0] / 2) / self.focal
        y = (rows.astype(np.float32) + 0.5 - self.size_wh[1] / 2) / self.focal
        return [x * right + (y * down + forward) for right, down, forward in self.axes.T.tolist()]


def frame_shot(rng: np.random.Generator, shot: Shot, height: float, azimuth: float, size_wh: Size) -> Pinhole:
    """A camera on a tower of this height: mostly a drone above it, at times level with it or on the ground."""
    span, aim, aerial_share = {
        "close": (rng.uniform(3.2, 5.5), height - rng.uniform(1, 2.6), 0.85),
        "head": (rng.uniform(6, 10), height - rng.uniform(1.5, 2.5), 0.75),
        "tower": (height * rng.uniform(0.9, 1.3), height * 0.6, 0.45),
        "distant": (height * rng.uniform(3, 4.5), height * 0.6, 1.0),
    }[shot]
    zoom, pitch = rng.uniform(1.1, 2.0), rng.uniform(18, 38)
    if rng.random() > aerial_share:
        pitch, zoom = -rng.uniform(10, 35), zoom * (1.2 if shot == "tower" else 2.5)
    elif rng.random() < 0.3 and shot != "distant":
        pitch = rng.uniform(0, 12)
    position = UP * aim + heading(np.radians(azimuth), np.radians(pitch)) * span * zoom
    position[2] = max(position[2], 1.7)
    off_centre = heading(np.radians(azimuth + 90)) * span * rng.uniform(-0.2, 0.2)
    return Pinhole.looking_at(UP * aim + off_centre, position, zoom, size_wh)
