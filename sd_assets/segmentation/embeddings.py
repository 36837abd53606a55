"""The segmenter's encoder output, an entry per photo and rectangle, so that it outlives a change of the other views."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sd_assets.conditioning.views import Views
from sd_resources.flights.decoding import decode_views
from sd_resources.models.roles import Segmenter
from sd_resources.structures import Photo, View
from sd_resources.structures.records import PlainRecord


@dataclass(frozen=True)
class Embedding(PlainRecord):
    """`values` is (C, h, w) float16."""

    values: np.ndarray


Embed = Callable[..., Embedding]
"""Takes `view`."""


def embed_view(photo: Photo, view: View, segmenter: Segmenter) -> Embedding:
    [rgb] = decode_views(photo, [view], [segmenter.input_size(view.size_wh)])
    return Embedding(segmenter.embed(rgb, view.size_wh))


def embed_views(photo: Photo, views: Views, embed: Embed) -> Views:
    """The views, once each has its embedding in the store."""
    for view in views.views:
        embed(view=view)
    return views
