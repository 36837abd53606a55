"""The rendered photos that the shipped weights are fitted on. Benchmarks use seeds below FIRST_SEED."""

from collections.abc import Iterator

import cv2

from sd_resources.flights.sample import Rendering, Shot, render_photo
from sd_resources.structures import Size

FIRST_SEED = 1000
SIZES: list[Size] = [(1024, 576), (960, 720), (720, 960), (1024, 680), (640, 480)]


def rendered_jpegs(shots: list[Shot], first: int) -> Iterator[tuple[bytes, Rendering]]:
    """A different site per shot, in assorted sizes and JPEG qualities."""
    for number, shot in enumerate(shots, first):
        rendering = render_photo(FIRST_SEED + number, SIZES[number % len(SIZES)], shot, azimuth=number * 37 % 360)
        quality = [cv2.IMWRITE_JPEG_QUALITY, 60 + number % 35]
        yield cv2.imencode(".jpg", rendering.rgb[..., ::-1], quality)[1].tobytes(), rendering
