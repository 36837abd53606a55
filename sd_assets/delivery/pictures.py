"""Pictures of results. All are (H, W, 3) uint8 RGB."""

import io
import math
from collections.abc import Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from sd_resources.structures import Instances, Mask, Size, View

# Okabe and Ito's colours, which colour-blind readers can tell apart.
PALETTE = np.array(
    [(230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66), (0, 114, 178), (213, 94, 0), (204, 121, 167)],
    np.uint8,
)
TINT = 0.4
PIXELS_PER_OUTLINE = 800

TILE_WIDTH = 480
GAP = 8
CAPTION_HEIGHT = 24


def overlay(rgb: np.ndarray, instances: Instances) -> np.ndarray:
    """A copy of `rgb`, the photo at any scale, with each mask tinted and outlined. The best score lies on top."""
    picture = rgb.copy()
    height, width = picture.shape[:2]
    thickness = max(1, round(max(width, height) / PIXELS_PER_OUTLINE))
    kernel = np.ones((2 * thickness + 1,) * 2, np.uint8)
    for row in np.argsort(instances.scores, kind="stable"):
        mask = instances.masks[row]
        if mask and mask.area:
            view, inside = _rescale(mask, instances.size_wh, (width, height))
            core = cv2.erode(inside.view(np.uint8), kernel, borderType=cv2.BORDER_CONSTANT, borderValue=0).view(bool)
            window, colour = picture[view.slices], PALETTE[row % len(PALETTE)]
            window[core] = window[core] * (1 - TINT) + colour * TINT
            window[inside & ~core] = colour
    return picture


def _rescale(mask: Mask, photo_wh: Size, picture_wh: Size) -> tuple[View, np.ndarray]:
    """The mask's box in the picture, and its pixels there. However small, a mask keeps a pixel."""
    corners = np.reshape(mask.box, (2, 2)) * picture_wh / photo_wh
    start = np.minimum(corners[0].round(), np.subtract(picture_wh, 1))
    view = View(*map(int, start), *map(int, np.maximum(corners[1].round(), start + 1)))
    columns = mask.crop().T.view(np.uint8) * np.uint8(255)
    coverage = np.ascontiguousarray(cv2.resize(columns, view.size_wh[::-1], interpolation=cv2.INTER_AREA).T)
    return view, coverage >= coverage.max() / 2


def contact_sheet(tiles: Sequence[np.ndarray], captions: Sequence[str]) -> np.ndarray:
    """The tiles, of any sizes, on a near-square grid, each above its caption."""
    columns = max(1, math.ceil(math.sqrt(len(tiles))))
    rows = max(1, math.ceil(len(tiles) / columns))
    aspect = np.median([tile.shape[0] / tile.shape[1] for tile in tiles] or [1]).clip(0.25, 2)
    tile_height = round(TILE_WIDTH * aspect)
    step_x, step_y = TILE_WIDTH + GAP, tile_height + CAPTION_HEIGHT + GAP
    sheet = Image.new("RGB", (columns * step_x + GAP, rows * step_y + GAP), "white")
    draw, font = ImageDraw.Draw(sheet), _caption_font()
    for index, (tile, caption) in enumerate(zip(tiles, captions, strict=True)):
        x, y = GAP + index % columns * step_x, GAP + index // columns * step_y
        sheet.paste(ImageOps.pad(Image.fromarray(tile), (TILE_WIDTH, tile_height), color="whitesmoke"), (x, y))
        draw.text((x, y + tile_height + 4), _shorten(caption, font), fill="black", font=font)
    return np.array(sheet)


def _caption_font() -> ImageFont.FreeTypeFont:
    """DejaVu Sans, which matplotlib ships: Pillow's own font has no accents."""
    import matplotlib

    return ImageFont.truetype(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSans.ttf", 14)


def _shorten(caption: str, font: ImageFont.FreeTypeFont) -> str:
    """One line that fits under a tile. It keeps the end, where photos' names differ."""
    line = " ".join(caption.split())
    while font.getlength(line) > TILE_WIDTH:
        line = "…" + line[2:]
    return line


def to_jpeg(rgb: np.ndarray, quality: int = 85) -> bytes:
    """With no metadata, and with colour at full resolution so that thin outlines keep theirs."""
    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, "JPEG", quality=quality, subsampling=0)
    return buffer.getvalue()


def draw_boxes(rgb: np.ndarray, size_wh: Size, xyxy: np.ndarray) -> np.ndarray:
    """A copy of `rgb`, a photo of `size_wh` at any scale, with the boxes outlined."""
    picture = rgb.copy()
    thickness = max(1, round(2 * max(rgb.shape) / PIXELS_PER_OUTLINE))
    for row, (x0, y0, x1, y1) in enumerate(np.rint(xyxy * rgb.shape[1] / size_wh[0]).astype(int).tolist()):
        cv2.rectangle(picture, (x0, y0), (x1, y1), PALETTE[row % len(PALETTE)].tolist(), thickness)
    return picture
