"""From a photo to the views of its tower."""

from sd_assets.conditioning import pictures
from sd_assets.conditioning.maps import predict_depth, predict_saliency
from sd_assets.conditioning.priors import paper_prior
from sd_assets.conditioning.second_look import saliency_with_second_look
from sd_assets.conditioning.tiling import tower_views
from sd_assets.conditioning.tower_prior import tower_prior
from sd_assets.conditioning.views import whole_view
from sd_assets.graph.steps import photo_step
from sd_assets.intake.assets import photos
from sd_resources.settings import Settings
from sd_resources.store.recipes import Model, Recipe

GROUP = "conditioning"


@photo_step(group=GROUP, deps=(photos,), picture=pictures.draw_saliency)
def saliency_maps(settings: Settings) -> Recipe:
    """One entry per photo: saliency in 0..1 at the model's resolution, not thresholded."""
    predict = saliency_with_second_look if settings.saliency.kind == "dinov2" else predict_saliency
    return Recipe("saliency_maps", predict, {"model": Model("saliency", settings.saliency)})


@photo_step(group=GROUP, deps=(photos,), picture=pictures.draw_depth)
def depth_maps(settings: Settings) -> Recipe:
    """One entry per photo: relative depth at the model's resolution, from 0 (farthest) to 255 (nearest)."""
    return Recipe("depth_maps", predict_depth, {"model": Model("depth", settings.depth)})


@photo_step(group=GROUP, deps=(saliency_maps, depth_maps), picture=pictures.draw_prior)
def priors(settings: Settings) -> Recipe:
    """One entry per photo: the foreground mask that saliency and depth give together."""
    prior = settings.prior
    arguments = {"saliency": saliency_maps(settings), "saliency_threshold": prior.saliency_threshold}
    if prior.conditioning != "saliency":
        arguments |= {"depth": depth_maps(settings), "depth_threshold": prior.depth_threshold}
    return Recipe("priors", paper_prior if prior.method == "paper" else tower_prior, arguments)


@photo_step(group=GROUP, deps=(priors,), picture=pictures.draw_views)
def views(settings: Settings) -> Recipe:
    """One entry per photo: the crops that the models look at."""
    if settings.views.method == "whole" or settings.prior.conditioning == "none":
        return Recipe("views", whole_view)
    return Recipe("views", tower_views, {"prior": priors(settings), "max_views": settings.views.max_views})
