import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from sd_resources.errors import PhotoError
from sd_resources.flights.decoding import decode, decode_views
from sd_resources.flights.photos import inspect_photo
from sd_resources.structures import View

NOISE = np.random.default_rng(0).integers(0, 256, (45, 67, 3), np.uint8)


def saved(path, image, orientation=None, **options):
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][0x0112] = orientation
    image.save(path, **options)
    return inspect_photo(path.name, str(path))


def spot_centre(pixels, view):
    """Where the bright spot lies in the photo, if the pixels cover exactly the view."""
    moments = cv2.moments(pixels[..., 1])
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5
    return view[:2] + centre * view.size_wh / pixels.shape[1::-1]


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_every_orientation_comes_out_upright(tmp_path, suffix, orientation):
    photo = saved(tmp_path / f"a{suffix}", Image.fromarray(NOISE), orientation)
    with (tmp_path / photo.name).open("rb") as file:
        expected = ImageOps.exif_transpose(Image.open(file))
    assert photo.size_wh == expected.size == ((45, 67) if orientation >= 5 else (67, 45))
    assert np.array_equal(decode(photo), expected)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("scale", [1, 2, 4, 8])
def test_reduced_copies_keep_things_in_place(tmp_path, orientation, scale):
    rows, columns = np.mgrid[:401, :601]
    spot = 255 * np.exp(-((columns - 450) ** 2 + (rows - 290) ** 2) / 800)
    photo = saved(tmp_path / "a.jpg", Image.fromarray(spot.astype(np.uint8)), orientation, quality=100)
    width, height = photo.size_wh
    views = [View.whole(photo.size_wh), View(13, 7, width - 3, height - 10)]
    sizes = [(view.size_wh[0] // scale, view.size_wh[1] // scale) for view in views]
    expected = spot_centre(decode(photo), views[0])
    for view, size, crop in zip(views, sizes, decode_views(photo, views, sizes), strict=True):
        assert np.isin(np.subtract(crop.shape[1::-1], size), (0, 1)).all()
        assert spot_centre(crop, view) == pytest.approx(expected, abs=0.07 * scale)


def test_the_most_demanding_view_sets_the_scale(tmp_path):
    photo = saved(tmp_path / "a.jpg", Image.fromarray(NOISE))
    whole, part = decode_views(photo, [View(0, 0, 67, 45), View(3, 5, 20, 30)], [(4, 4), (100, 100)])
    assert np.array_equal(part, whole[5:30, 3:20])
    assert decode_views(photo, [], []) == []


@pytest.mark.parametrize(
    ("mode", "suffix"), [("RGB", ".jpg"), ("CMYK", ".jpg"), ("CMYK", ".tif"), ("RGBA", ".png"), ("P", ".png")]
)
def test_colour_modes_become_rgb(tmp_path, mode, suffix):
    photo = saved(tmp_path / f"a{suffix}", Image.new("RGB", (32, 16), (204, 102, 51)).convert(mode))
    assert decode(photo, (8, 4))[2, 2].tolist() == pytest.approx((204, 102, 51), abs=2)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("shape", [(8, 8), (8, 8, 3)])
def test_sixteen_bits_are_scaled_not_clipped(tmp_path, suffix, shape):
    path = tmp_path / f"a{suffix}"
    cv2.imwrite(str(path), np.full(shape, 100 * 257, np.uint16))
    assert np.array_equal(decode(inspect_photo("a", str(path))), np.full((8, 8, 3), 100, np.uint8))


def test_an_mpo_is_its_first_picture(tmp_path):
    extra = {"format": "MPO", "save_all": True, "append_images": [Image.new("RGB", (8, 8))]}
    photo = saved(tmp_path / "a.JPG", Image.new("RGB", (32, 16), "white"), **extra)
    assert np.array_equal(decode(photo), np.full((16, 32, 3), 255))


def test_a_photo_that_changed_or_vanished_fails(tmp_path):
    photo = saved(tmp_path / "a.jpg", Image.fromarray(NOISE))
    saved(tmp_path / "a.jpg", Image.fromarray(NOISE[::-1]))
    with pytest.raises(PhotoError, match="changed"):
        decode(photo)
    (tmp_path / "a.jpg").unlink()
    with pytest.raises(PhotoError, match="No such file"):
        decode(photo)
