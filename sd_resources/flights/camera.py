"""Time and position from EXIF, and pose from DJI's XMP."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from sd_resources.structures import Camera

Value = TypeVar("Value")


def read_camera(image: Image.Image) -> Camera:
    """Each field stands alone: one that is absent or garbled stays empty."""
    latitude = _number(_degrees, image, GPS.GPSLatitude, GPS.GPSLatitudeRef)
    longitude = _number(_degrees, image, GPS.GPSLongitude, GPS.GPSLongitudeRef)
    altitude = _number(_altitude, image)
    # Without a satellite fix, drones write a position of 0, 0.
    if (
        latitude is None
        or longitude is None
        or latitude == longitude == 0
        or abs(latitude) > 90
        or abs(longitude) > 180
    ):
        latitude = longitude = None
    return Camera(
        taken_at=_or_none(_taken_at, image),
        latitude=latitude,
        longitude=longitude,
        altitude=_number(_dji, image, "AbsoluteAltitude") if altitude is None else altitude,
        relative_altitude=_number(_dji, image, "RelativeAltitude"),
        gimbal_yaw=_number(_dji, image, "GimbalYawDegree"),
        gimbal_pitch=_number(_dji, image, "GimbalPitchDegree"),
        gimbal_roll=_number(_dji, image, "GimbalRollDegree"),
    )


def read_orientation(image: Image.Image) -> int:
    """EXIF's 1 to 8; anything else counts as upright."""
    orientation = _or_none(lambda: int(image.getexif()[Base.Orientation]))
    return orientation if orientation and 1 <= orientation <= 8 else 1


def _taken_at(image: Image.Image) -> str:
    tags = image.getexif().get_ifd(IFD.Exif)
    time = tags[Base.DateTimeOriginal].strip("\0 ")
    zone = tags.get(Base.OffsetTimeOriginal, "").strip("\0 :")
    return datetime.fromisoformat(time.replace(":", "-", 2) + zone).isoformat()


def _degrees(image: Image.Image, tag: int, side_tag: int) -> float:
    gps = image.getexif().get_ifd(IFD.GPSInfo)
    degrees, minutes, seconds = map(float, gps[tag])
    return (degrees + minutes / 60 + seconds / 3600) * (-1 if gps[side_tag][0] in "SW" else 1)


def _altitude(image: Image.Image) -> float:
    gps = image.getexif().get_ifd(IFD.GPSInfo)
    return float(gps[GPS.GPSAltitude]) * (-1 if gps.get(GPS.GPSAltitudeRef) in (1, b"\x01") else 1)


def _dji(image: Image.Image, field: str) -> float:
    """The camera writes attributes; photo editors rewrite them as elements."""
    return float(re.findall(rb"drone-dji:%b\s*(?:=\s*[\"']|>)([^\"'<]+)" % field.encode(), image.info["xmp"])[0])


def _number(read: Callable[..., float], *arguments: object) -> float | None:
    value = _or_none(read, *arguments)
    return value if value is not None and math.isfinite(value) else None


def _or_none(read: Callable[..., Value], *arguments: object) -> Value | None:
    try:
        return read(*arguments)
    except Exception:  # Garbled tags come in any type, and Pillow's parser fails in many ways.
        return None
