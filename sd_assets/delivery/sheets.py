"""A step's results on a few evenly spaced photos, in one picture."""

import cv2
import numpy as np

from sd_assets.delivery.pictures import contact_sheet, to_jpeg
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.sampling import evenly_spaced
from sd_assets.graph.steps import PhotoStep
from sd_assets.intake.previews import PREVIEW, Preview
from sd_resources.structures import Photo
from sd_resources.structures.photo import fit_within

TILE_SIDE = 960


def step_sheet(run: FlightRun, step: PhotoStep, count: int) -> bytes:
    """A JPEG file's bytes."""
    photos = evenly_spaced(run.photos(step), count)
    return to_jpeg(contact_sheet([_tile(run, step, photo) for photo in photos], [photo.name for photo in photos]))


def shrunk(preview: Preview, photo: Photo, side: int) -> np.ndarray:
    return cv2.resize(preview.rgb(), fit_within(photo.size_wh, side), interpolation=cv2.INTER_AREA)


def _tile(run: FlightRun, step: PhotoStep, photo: Photo) -> np.ndarray:
    rgb = shrunk(run.cache(photo, step).value(PREVIEW), photo, TILE_SIDE)
    return step.picture(rgb, photo.size_wh, run.value(step, photo)) if step.picture else rgb
