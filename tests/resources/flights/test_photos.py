import hashlib
import io
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from sd_resources.errors import PhotoError
from sd_resources.flights.decoding import decode
from sd_resources.flights.photos import inspect_photo
from sd_resources.structures import Camera

FORMATS = Path(__file__).parents[4] / "shared/data/formats"
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8))
POSITION = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (33.0, 30.0, 0.0),
    GPS.GPSLongitudeRef: "E",
    GPS.GPSLongitude: (151.0, 15.0, 0.0),
    GPS.GPSAltitudeRef: b"\x01",
    GPS.GPSAltitude: 12.5,
}


def encoded(kind="JPEG", image=NOISE, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def exif_with(gps, time="2024:05:06 07:08:09"):
    exif = Image.Exif()
    exif[IFD.GPSInfo], exif[IFD.Exif] = gps, {Base.DateTimeOriginal: time}
    return exif.tobytes()


def inspected(folder, content):
    (folder / "a.jpg").write_bytes(content)
    return inspect_photo("a.jpg", str(folder / "a.jpg"))


def test_a_bare_photo_has_a_digest_a_size_and_no_camera(tmp_path):
    photo = inspected(tmp_path, encoded())
    assert (photo.digest, photo.size_wh, photo.camera) == (hashlib.sha256(encoded()).hexdigest(), (96, 64), Camera())


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_time_and_position(tmp_path, kind):
    camera = inspected(tmp_path, encoded(kind, exif=exif_with(POSITION))).camera
    assert camera == Camera("2024-05-06T07:08:09", -33.5, 151.25, -12.5)


def test_dji_pose_as_attributes_or_elements(tmp_path):
    xmp = b'<a drone-dji:GimbalYawDegree="+45.5" drone-dji:GimbalRollDegree="nan"><drone-dji:RelativeAltitude>-3<'
    assert inspected(tmp_path, encoded(xmp=xmp)).camera == Camera(relative_altitude=-3, gimbal_yaw=45.5)


def test_placeholders_stay_empty(tmp_path):
    no_fix = {GPS.GPSLatitude: (0.0,) * 3, GPS.GPSLongitude: (0.0,) * 3, GPS.GPSAltitude: IFDRational(0, 0)}
    assert inspected(tmp_path, encoded(exif=exif_with(POSITION | no_fix, "0000:00:00 00:00:00"))).camera == Camera()


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(6, len(exif_with(POSITION)) - 1), st.integers(0, 255), max_size=12))
def test_garbled_metadata_never_fails_a_photo(tmp_path_factory, damage):
    exif = bytes(damage.get(place, byte) for place, byte in enumerate(exif_with(POSITION)))
    photo = inspected(tmp_path_factory.getbasetemp(), encoded(exif=exif))
    assert decode(photo).shape[1::-1] == photo.size_wh


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.98])
def test_a_truncated_file_fails(tmp_path, kind, share):
    content = encoded(kind)
    with pytest.raises(PhotoError):
        inspected(tmp_path, content[: int(len(content) * share)])


def test_neither_a_thumbnail_nor_padding_hides_truncation(tmp_path):
    content = encoded(comment=encoded(image=NOISE.resize((8, 8))))
    with pytest.raises(PhotoError, match="truncated"):
        inspected(tmp_path, content[:-500] + bytes(500))
    assert inspected(tmp_path, content + b"a maker's trailer").size_wh == (96, 64)


def test_the_limit_is_judged_from_the_header(tmp_path):
    def claiming(width, height):
        return encoded().replace(struct.pack(">BHH", 8, 64, 96), struct.pack(">BHH", 8, height, width), 1)

    assert inspected(tmp_path, claiming(20000, 12500)).size_wh == (20000, 12500)
    with pytest.raises(PhotoError, match="250 MP"):
        inspected(tmp_path, claiming(20000, 12501))


def test_a_height_map_is_not_a_photo(tmp_path):
    with pytest.raises(PhotoError, match="32-bit"):
        inspected(tmp_path, encoded("TIFF", Image.new("F", (8, 8))))


@pytest.mark.skipif(not FORMATS.exists(), reason="the real sample files are absent")
def test_real_files():
    photo = inspect_photo("a", str(FORMATS / "dji/DJI_0018.JPG"))
    position = pytest.approx(46.842607), pytest.approx(-91.99456)
    assert photo.camera == Camera("2016-06-23T16:31:59", *position, 198.309, 39.8, 45, -89.9, 0)
    assert decode(photo, (500, 281)).shape == (282, 500, 3)
    first, *turned = (decode(inspect_photo("a", str(path))) for path in sorted(FORMATS.glob("orientation/*.jpg")))
    assert max(np.abs(first.astype(int) - other).mean() for other in turned) < 5
