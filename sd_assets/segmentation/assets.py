"""The masks."""

from sd_assets.conditioning.assets import views
from sd_assets.delivery.pictures import overlay
from sd_assets.detection.assets import candidate_boxes, candidates_have_masks, refined_boxes
from sd_assets.graph.steps import photo_step
from sd_assets.segmentation.embedding_assets import image_embeddings, view_embedding
from sd_assets.segmentation.masks import segment_box, segment_boxes, upsample_masks
from sd_resources.settings import Settings
from sd_resources.settings.schema import SAM_PROPOSALS
from sd_resources.store.recipes import Model, OnDemand, Recipe


@photo_step(
    group="segmentation",
    deps=(refined_boxes, image_embeddings),
    picture=lambda rgb, size_wh, instances: overlay(rgb, instances),
)
def masks(settings: Settings) -> Recipe:
    """One entry per photo: a full-resolution mask for each kept box, as a crop in run lengths."""
    refined = refined_boxes(settings)
    if candidates_have_masks(settings):
        inputs = {"candidates": candidate_boxes(settings), "refined": refined}
        return Recipe("masks", upsample_masks, inputs | {"mend": settings.detector.kind == SAM_PROPOSALS})
    segmenter = {"embed": view_embedding(settings), "segmenter": Model("segmenter", settings.segmenter)}
    segment = OnDemand(Recipe("box_masks", segment_box, segmenter))
    return Recipe("masks", segment_boxes, {"views": views(settings), "refined": refined, "segment": segment})
