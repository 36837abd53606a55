"""Each preset under every combination of conditioning and refinement: the paper's Tables 1 to 3."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple, get_args

from sd_assets.evaluation.matching import Match
from sd_assets.evaluation.metrics import pool
from sd_assets.pipeline import Request
from sd_assets.studies.variants import Study, assigned, changed
from sd_resources.errors import InputError
from sd_resources.settings import Settings
from sd_resources.settings.schema import Conditioning

ALL_FLIGHTS = "(all)"
PAPER_METHODS = {
    ("grounding-dino", "none", False): "Grounded-SAM",
    ("grounding-dino", "saliency+depth", True): "SD-Grounded-SAM",
    ("sam3", "none", False): "SAM 3",
    ("sam3", "saliency+depth", False): "SD-SAM 3",
}


class Variant(NamedTuple):
    preset: str
    conditioning: str
    refinement: str
    method: str

    @classmethod
    def of(cls, settings: Settings) -> "Variant":
        conditioning, refined = settings.prior.conditioning, settings.refine.enabled
        names = PAPER_METHODS if settings.prior.method == "paper" else {}
        method = names.get((settings.detector.kind, conditioning, refined), "")
        return cls(settings.preset, conditioning, "on" if refined else "off", method)


def ablate(
    request: Request, flights: Sequence[str] = (), presets: Sequence[str] = (), preset_settings: Sequence[str] = ()
) -> dict[str, Any]:
    """A row per flight and variant, and pooled rows where there are several flights.

    Without `presets`, each flight has its own. `preset_settings` are texts such as `paper:refine.min_score=0.2`.
    """
    study = Study("ablation", request)
    flights = study.flights(flights)
    bases = [(flight, base) for flight in flights for base in _bases(study, flight, presets, preset_settings)]
    for flight, base in bases:
        study.labels(flight, base)
    for flight, base in bases:
        study.fetch_models(flight, base)

    rows = []
    pooled: dict[Variant, list[Match]] = defaultdict(list)
    for (flight, base), conditioning, refined in product(bases, get_args(Conditioning), (False, True)):
        settings = changed(base, {"prior.conditioning": conditioning, "refine.enabled": refined})
        variant, matches = Variant.of(settings), list(study.matches(flight, settings).values())
        rows.append({"flight": flight, **variant._asdict(), **pool(matches)})
        pooled[variant] += matches
    if len(flights) > 1:
        rows += [{"flight": ALL_FLIGHTS, **variant._asdict(), **pool(matches)} for variant, matches in pooled.items()]
    study.pin()
    settings_used = [{"flight": flight, **base.model_dump(mode="json")} for flight, base in bases]
    return {"rows": rows, "settings": settings_used, "failed": study.failures}


def _bases(study: Study, flight: str, presets: Sequence[str], preset_settings: Sequence[str]) -> list[Settings]:
    assignments: dict[str, list[str]] = {preset: [] for preset in presets or [study.settings(flight, "").preset]}
    for text in preset_settings:
        preset, _, assignment = text.partition(":")
        if preset not in assignments:
            raise InputError(f"{text} is for the preset {preset}, which is not ablated. Add --preset {preset}.")
        assignments[preset].append(assignment)
    return [assigned(study.settings(flight, preset), own) for preset, own in assignments.items()]
