"""A photo, and a rectangle of one."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

Size = tuple[int, int]
"""Width, then height."""


@dataclass(frozen=True)
class Camera:
    """When and from where a photo was taken, in degrees and metres. None where the file does not say."""

    taken_at: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    altitude: float | None = None
    relative_altitude: float | None = None
    gimbal_yaw: float | None = None
    gimbal_pitch: float | None = None
    gimbal_roll: float | None = None


@dataclass(frozen=True)
class Photo:
    """A readable photo. `name` is its path inside the flight, with forward slashes; `digest` is its identity."""

    name: str
    url: str
    digest: str
    size_wh: Size
    camera: Camera = field(default_factory=Camera)


class View(NamedTuple):
    """A rectangle of whole pixels."""

    x0: int
    y0: int
    x1: int
    y1: int

    @classmethod
    def whole(cls, size_wh: Size) -> Self:
        return cls(0, 0, *size_wh)

    @property
    def size_wh(self) -> Size:
        return self.x1 - self.x0, self.y1 - self.y0

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.y0, self.y1), slice(self.x0, self.x1)


def fit_within(size_wh: Size, side: int) -> Size:
    """The size shrunk, if need be, until neither side is longer than `side`."""
    scale = min(side / max(size_wh), 1)
    return max(round(size_wh[0] * scale), 1), max(round(size_wh[1] * scale), 1)
