"""A seeded renderer of cell towers with exact masks. Lengths are metres, z is up and the tower stands at the origin."""

from sd_resources.flights.sample.camera import Shot
from sd_resources.flights.sample.flight import write_flight
from sd_resources.flights.sample.render import Rendering, render_photo

__all__ = ["Rendering", "Shot", "render_photo", "write_flight"]
