"""A graph without models: the real `photos`, then a costly step and a cheap one."""

from dataclasses import dataclass

import numpy as np

from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import photo_step
from sd_assets.intake.assets import photos
from sd_assets.intake.registration import identify
from sd_resources.data_folder import DataFolder, locate
from sd_resources.flights.decoding import decode
from sd_resources.store.indexes import save_index
from sd_resources.store.recipes import OnDemand, Recipe
from sd_resources.structures.records import PlainRecord


@dataclass
class Pixels(PlainRecord):
    values: np.ndarray


def read_rows(photo, count) -> Pixels:
    return Pixels(decode(photo)[:count, :, 0])


def grey(photo, rows, count) -> Pixels:
    return Pixels(rows(count=count).values / 255)


def above(photo, pixels, threshold) -> Pixels:
    return Pixels(pixels.values * (pixels.values > threshold) - threshold)


@photo_step(group="toy", deps=(photos,))
def costly(settings):
    return Recipe("costly", grey, {"rows": OnDemand(Recipe("rows", read_rows)), "count": settings.detector.points})


@photo_step(group="toy", deps=(costly,))
def cheap(settings):
    return Recipe("cheap", above, {"pixels": costly(settings), "threshold": settings.refine.min_score})


def open_run(data, folder, sample=None, **overrides):
    data = DataFolder(data)
    flight = identify(data, locate(str(folder)))
    data.registry.save(flight)
    return FlightRun(data, flight, data.settings_file.settings_for(flight.name, overrides), cheap, sample)


def materialize(run, steps=cheap.lineage):
    """As Dagster does. Gives the number of photos that each step computed."""
    for step in steps:
        save_index(run.index_path(step), run.make(step))
    return [run.index(step).computed for step in steps]
