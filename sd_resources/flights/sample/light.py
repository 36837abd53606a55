"""Daylight, the sky, and the noise that gives surfaces their texture."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from sd_resources.flights.sample.solids import heading

NOISE_SIZE = 512


@dataclass(frozen=True)
class Light:
    """`sun` points at the sun. `direct` and `ambient` are RGB strengths; `horizon` and `zenith` colour the sky."""

    sun: np.ndarray
    direct: np.ndarray
    ambient: np.ndarray
    horizon: np.ndarray
    zenith: np.ndarray
    cloud_level: float
    visibility: float

    @classmethod
    def random(cls, rng: np.random.Generator) -> Self:
        sun = heading(rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 1.1))
        clear, exposure = (rng.uniform(0.75, 1) if rng.random() < 0.75 else 0.2), rng.uniform(0.95, 1.3)
        warmth = np.array([1, 0.1, -1.4]) * rng.uniform(0, 0.1)
        blue = np.array([0.26, 0.44, 0.7]) * rng.uniform(0.8, 1.15) + rng.normal(0, 0.02, 3)
        direct = (1 + warmth) * 0.55 * clear * exposure
        ambient = (1 - warmth * 0.4) * (1.0 - 0.3 * clear) * exposure
        horizon = np.array([0.72, 0.79, 0.87]) * rng.uniform(0.8, 1.1)
        zenith = blue * clear + 0.78 * (1 - clear)
        return cls(sun, direct, ambient, horizon, zenith, rng.uniform(-2.5, 0) + 3 * clear, rng.uniform(1500, 6000))

    def on(self, normals: np.ndarray) -> np.ndarray:
        """The RGB light that falls on unshadowed surfaces with these (N, 3) normals."""
        return self.ambient * (0.75 + 0.15 * normals[:, 2:]) + self.direct * (normals @ self.sun).clip(0)[:, None]

    def through_haze(self, colours: np.ndarray, distances: np.ndarray) -> np.ndarray:
        haze = 1 - np.exp(-distances[..., None] / self.visibility)
        return colours + (self.horizon.astype(np.float32) * 0.85 - colours) * haze


def fractal_noise(rng: np.random.Generator, smoothness: float) -> np.ndarray:
    """A seamless square of float32 noise with unit deviation, whose amplitude falls as frequency ** -smoothness."""
    frequency = np.hypot(np.fft.fftfreq(NOISE_SIZE)[:, None], np.fft.rfftfreq(NOISE_SIZE)).clip(3 / NOISE_SIZE)
    noise = np.fft.irfft2(rng.standard_normal(frequency.shape) * frequency**-smoothness * (1 + 1j))
    return ((noise - noise.mean()) / noise.std()).astype(np.float32)


def add_noise(rgb: np.ndarray, noise: np.ndarray) -> None:
    """Tiles the noise over a uint8 picture, in place."""
    strip = np.tile(noise.round().astype(np.int16), (1, rgb.shape[1] // NOISE_SIZE + 2))
    for top in range(0, len(rgb), NOISE_SIZE):
        band, shift = rgb[top : top + NOISE_SIZE], top // 3 % NOISE_SIZE
        cv2.add(band, cv2.merge([strip[: len(band), shift : shift + rgb.shape[1]]] * 3), band, dtype=cv2.CV_8U)


def lookup(texture: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A square texture that repeats for ever, at (H, W) float32 positions in units of its side."""
    x, y = ((axis - np.floor(axis)) * len(texture) for axis in (x, y))
    return cv2.remap(texture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
