"""A preset is only a bundle of settings, laid over the defaults."""

from typing import Any

_PAPER: dict[str, Any] = {
    "saliency": {"kind": "transparent-background"},
    "depth": {"kind": "depth-anything"},
    "detector": {"kind": "grounding-dino"},
    "segmenter": {"kind": "sam", "weights": "facebook/sam-vit-huge"},
    "prior": {"method": "paper", "saliency_threshold": 0.5, "depth_threshold": 140},
    "views": {"method": "whole"},
    "ranking": {"method": "detector"},
    "refine": {"method": "paper", "min_score": 0.14, "max_size": 0.4, "max_containment": 0.5, "min_depth": 70},
}

PRESETS: dict[str, dict[str, Any]] = {
    "open": {},
    "paper": _PAPER,
    "paper-sam3": _PAPER
    | {"detector": {"kind": "sam3"}, "refine": _PAPER["refine"] | {"enabled": False, "min_score": 0.2}},
}
