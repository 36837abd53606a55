"""From views to the boxes that are kept."""

from typing import Any

from sd_assets.conditioning.assets import depth_maps, priors, views
from sd_assets.delivery.pictures import draw_boxes
from sd_assets.detection.detecting import detected_candidates, proposed_candidates
from sd_assets.detection.lessons import Lesson
from sd_assets.detection.ranker import Ranker
from sd_assets.detection.refinement import measure, refine
from sd_assets.detection.rules import Measures
from sd_assets.detection.scoring import Ranking, detector_scores, learned_scores
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.steps import photo_step
from sd_assets.intake.assets import example_set, examples
from sd_assets.segmentation.embedding_assets import image_embeddings, view_embedding
from sd_resources.models.fitted import load_fitted
from sd_resources.settings import Settings
from sd_resources.settings.schema import SAM_PROPOSALS
from sd_resources.store.cache import FlightEntry
from sd_resources.store.recipes import Model, Recipe, Shared
from sd_resources.structures import Photo

GROUP = "detection"
RANKING_VERSION = 1


def candidates_have_masks(settings: Settings) -> bool:
    return settings.detector.kind in (SAM_PROPOSALS, "sam3") or settings.ranking.method == "learned"


@photo_step(
    group=GROUP,
    deps=(views, priors, image_embeddings),
    picture=lambda rgb, size_wh, candidates: draw_boxes(rgb, size_wh, candidates.boxes.xyxy),
)
def candidate_boxes(settings: Settings) -> Recipe:
    """One entry per photo: every detection above a low floor, with the features that ranking needs."""
    detector, is_learned = settings.detector, settings.ranking.method == "learned"
    arguments: dict[str, Any] = {
        "views": views(settings),
        "prior": None if settings.prior.conditioning == "none" else priors(settings),
        "describer": Model("describer", settings.describer) if is_learned else None,
    }
    if detector.kind != "sam3" and candidates_have_masks(settings):
        arguments |= {"embed": view_embedding(settings), "segmenter": Model("segmenter", settings.segmenter)}
    if detector.kind == SAM_PROPOSALS:
        return Recipe("candidate_boxes", proposed_candidates, arguments | {"points": detector.points})
    arguments |= {"detector": Model("detector", detector), "prompt": detector.prompt}
    return Recipe("candidate_boxes", detected_candidates, arguments)


def flight_ranking(run: FlightRun) -> FlightEntry[Ranking]:
    """The example photos may be another flight's, so their candidates are found here if the store lacks them."""
    shown = run.index(examples).photos if run.settings.ranking.method == "learned" else []
    recipe, caches = run.recipe(candidate_boxes), [run.cache(photo, candidate_boxes) for photo in shown]
    if not all(cache.find(recipe) for cache in caches):
        run.fetch_models()
    digests = [cache.entry(recipe).digest for cache in caches]
    run.store.flight_entries += [entry for cache in caches for entry in cache.known.values()]
    ranker, labelled = Ranker(**load_fitted("ranker")), example_set(run, shown) if shown else None

    def learn() -> Ranking:
        if labelled is None:
            return Ranking(ranker)
        pairs = [(cache.value(recipe), labelled.value.photos[cache.photo.name]) for cache in caches]
        return Ranking(ranker, Lesson.fit(ranker, pairs))

    inputs = [RANKING_VERSION, ranker.to_record(), labelled and labelled.entry.digest, digests]
    return FlightEntry(run.store, "rankings", inputs, Ranking, learn)


@photo_step(group=GROUP, deps=(candidate_boxes, examples), shared={"ranking": flight_ranking})
def scored_boxes(settings: Settings) -> Recipe:
    """One entry per photo: the final score and class of each candidate."""
    candidates = {"candidates": candidate_boxes(settings)}
    if settings.ranking.method == "detector":
        return Recipe("scored_boxes", detector_scores, candidates)
    return Recipe("scored_boxes", learned_scores, candidates | {"ranking": Shared("ranking")})


@photo_step(
    group=GROUP,
    deps=(scored_boxes, priors, depth_maps),
    picture=lambda rgb, size_wh, refined: draw_boxes(rgb, size_wh, refined.xyxy[refined.kept]),
)
def refined_boxes(settings: Settings) -> Recipe:
    """One entry per photo: the candidates that pass the confidence cut and the rules, and what dropped the others."""
    inputs = {"scored": scored_boxes(settings), "prior": priors(settings), "depth": depth_maps(settings)}
    if settings.refine.method == "open":
        inputs["candidates"] = candidate_boxes(settings)
    return Recipe("refined_boxes", refine, inputs | {"settings": settings.refine})


def rule_measures(run: FlightRun, photo: Photo) -> Measures:
    """What `apply_rules` needs to refine the photo's candidates under any thresholds."""
    scored, prior, depth = (run.value(step, photo) for step in (scored_boxes, priors, depth_maps))
    candidates = run.value(candidate_boxes, photo) if run.settings.refine.method == "open" else None
    return measure(photo, scored, prior, depth, candidates)
