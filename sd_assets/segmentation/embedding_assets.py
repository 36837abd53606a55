"""The segmenter's encoder, which stands before detection in the graph."""

from sd_assets.conditioning.assets import views
from sd_assets.graph.steps import photo_step
from sd_assets.segmentation.embeddings import embed_view, embed_views
from sd_resources.settings import Settings
from sd_resources.store.recipes import Model, OnDemand, Recipe


def view_embedding(settings: Settings) -> OnDemand:
    return OnDemand(Recipe("view_embeddings", embed_view, {"segmenter": Model("segmenter", settings.segmenter)}))


@photo_step(group="segmentation", deps=(views,), needed=lambda settings: settings.detector.kind != "sam3")
def image_embeddings(settings: Settings) -> Recipe:
    """One entry per photo and view: the segmenter's encoder output. SAM 3 needs none."""
    return Recipe("image_embeddings", embed_views, {"views": views(settings), "embed": view_embedding(settings)})
