"""Which models there are, and how to name, fetch and load one. Only loading imports torch."""

import ctypes
import gc
import sys
import threading
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from sd_resources.errors import InputError, ModelError
from sd_resources.models.checkpoints import check_checkpoint
from sd_resources.models.lines.card import read_card
from sd_resources.models.prompts import PromptRules
from sd_resources.models.weights import Download, Source, locate
from sd_resources.settings import ModelChoice
from sd_resources.settings.schema import DetectorChoice

Role = Literal["saliency", "depth", "detector", "segmenter", "describer", "lines"]


@dataclass(frozen=True)
class Kind:
    """`adapter` is `module:Class` in this package, and is called with a path and "fp32" or "reduced"."""

    adapter: str
    weights: str | Download
    model_type: str = ""  # What config.json calls it; empty if it does not come as a transformers folder.
    reduced: bool = False  # Whether reduced precision is its verified default.
    file_package: str = ""  # The package of the `paper` extra that reads it when it comes as a single file.


INSPYRENET_BASE = Download(
    "https://github.com/plemeri/transparent-background/releases/download/1.2.12/ckpt_base.pth",
    md5="d692e3dd5fa1b9658949d452bebf1cda",
)

LINES = Kind("lines.finder:LineFinder", "")
"""What `towerseg lines train` writes. It has no usual weights, and its own role has no other kind."""

KINDS: dict[Role, dict[str, Kind]] = {
    "saliency": {
        "dinov2": Kind("dinov2:Dinov2", "facebook/dinov2-small", "dinov2", reduced=True),
        "transparent-background": Kind("inspyrenet:Inspyrenet", INSPYRENET_BASE, file_package="transparent_background"),
        "lines": LINES,
    },
    "depth": {
        "dpt": Kind("dpt:Dpt", "Intel/dpt-large", "dpt", reduced=True),
        "depth-anything": Kind("dpt:Dpt", "LiheYoung/depth-anything-large-hf", "depth_anything", reduced=True),
    },
    "detector": {
        "grounding-dino": Kind("grounding_dino:GroundingDino", "IDEA-Research/grounding-dino-tiny", "grounding-dino"),
        "sam3": Kind("sam3:Sam3", "facebook/sam3", "sam3"),
    },
    "segmenter": {
        "sam": Kind("sam:Sam", "facebook/sam-vit-base", "sam", reduced=True, file_package="segment_anything"),
    },
    "describer": {
        "dinov2": Kind("dinov2:Dinov2", "facebook/dinov2-small", "dinov2", reduced=True),
    },
}

_loaded: dict[tuple[str, Source, str], Any] = {}
_loading = threading.Lock()


def identity(role: Role, choice: ModelChoice) -> str:
    """What a model's results depend on: its kind, its weights and its precision."""
    _, source, precision = _resolve(role, choice)
    return f"{choice.kind} {source.identity()} {precision}"


def fetch(role: Role, choice: ModelChoice) -> Path:
    """The model's folder or file on this machine, downloaded if need be and checked to be whole."""
    kind, source, _ = _resolve(role, choice)
    if kind is LINES:
        read_card(source.fetch(), as_saliency=role == "saliency")
        return source.fetch()
    if source.is_single_file:
        if not kind.file_package:
            raise ModelError(f"{source} is a file; {role}.weights needs the model's folder or hub name")
        if find_spec(kind.file_package) is None:
            raise ModelError(f"{source} needs the package {kind.file_package}: run pip install 'towerseg[paper]'")
    elif not kind.model_type:
        raise ModelError(f"{source} is not a file; {role}.weights needs the path of a {choice.kind} .pth file")
    path = source.fetch()
    check_checkpoint(path, kind.model_type)
    return path


def check_prompt(choice: DetectorChoice) -> None:
    """Refuses a prompt that the detector cannot read. A detector with no model of its own reads none."""
    if choice.kind in KINDS["detector"]:
        PromptRules(fetch("detector", choice)).prepare(choice.prompt)


def load(role: Role, choice: ModelChoice) -> Any:
    """The model's adapter, which stays in memory until `release_models`."""
    kind, source, precision = _resolve(role, choice)
    key = (kind.adapter, source, identity(role, choice))
    with _loading:
        if key not in _loaded:
            path = fetch(role, choice)
            module, name = kind.adapter.split(":")
            _loaded[key] = getattr(import_module(f"{__package__}.{module}"), name)(path, precision)
        return _loaded[key]


def release_models() -> None:
    """Give back the memory of every loaded model."""
    with _loading:
        if _loaded:
            _loaded.clear()
            gc.collect()
            sys.modules["torch"].cuda.empty_cache()
            if sys.platform == "linux":  # glibc would keep over a gigabyte of freed weights to itself.
                ctypes.CDLL(None).malloc_trim(0)


def _resolve(role: Role, choice: ModelChoice) -> tuple[Kind, Source, str]:
    kind = LINES if role == "lines" else KINDS[role].get(choice.kind)
    if kind is None:
        raise InputError(f"{role}.kind cannot be {choice.kind!r}; choose from {', '.join(KINDS[role])}")
    if kind is LINES and not Path(choice.weights).expanduser().is_file():
        raise ModelError(
            f"{role}.weights must be the path of a model from `towerseg lines train`, not {choice.weights!r}"
        )
    is_reduced = kind.reduced if choice.precision == "auto" else choice.precision == "reduced"
    return kind, locate(choice.weights or kind.weights), "reduced" if is_reduced else "fp32"
