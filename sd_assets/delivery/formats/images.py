"""The formats that are folders of pictures. They hold one photo in memory at a time, and copy no metadata."""

from pathlib import Path

import cv2
import numpy as np

from sd_assets.delivery.formats.files import class_folders, file_stems, save
from sd_assets.delivery.formats.results import Results, each_instance, read_pixels
from sd_assets.delivery.pictures import overlay, to_jpeg

OVERLAY_SIDE = 2560


def write_png_masks(results: Results, folder: Path) -> None:
    """Per photo, a map of instance numbers, where the best score wins an overlap, and a black and white foreground."""
    for stem, (photo, instances) in zip(file_stems(results), results, strict=True):
        numbers = np.zeros(photo.size_wh[::-1], np.uint16)
        for number, mask, _, _ in sorted(each_instance(instances), key=lambda instance: instance[-1]):
            numbers[mask.box.slices][mask.crop()] = number
        _save_png(folder / "instances" / f"{stem}.png", numbers)
        _save_png(folder / "foreground" / f"{stem}.png", (numbers > 0) * np.uint8(255))


def write_crops(results: Results, folder: Path) -> None:
    """Each instance's tight box at full resolution, with its mask as the alpha channel, in a folder per class."""
    folders = class_folders(results)
    for stem, (photo, instances) in zip(file_stems(results), results, strict=True):
        if not len(instances):
            continue
        rgb = read_pixels(photo)
        for number, mask, name, _ in each_instance(instances):
            bgra = cv2.cvtColor(rgb[mask.box.slices], cv2.COLOR_RGB2BGRA)
            bgra[..., 3] *= mask.crop()
            _save_png(folder / folders[name] / f"{stem}_{number:03}.png", bgra)


def write_overlays(results: Results, folder: Path) -> None:
    for stem, (photo, instances) in zip(file_stems(results), results, strict=True):
        scale = min(1, OVERLAY_SIDE / max(photo.size_wh))
        width, height = (max(1, round(side * scale)) for side in photo.size_wh)
        rgb = cv2.resize(read_pixels(photo, (width, height)), (width, height), interpolation=cv2.INTER_AREA)
        save(folder / f"{stem}.jpg", to_jpeg(overlay(rgb, instances)))


def _save_png(path: Path, pixels: np.ndarray) -> None:
    # imwrite cannot open a path with accents on Windows, and keeps quiet when the disk is full.
    save(path, cv2.imencode(".png", pixels)[1].tobytes())
