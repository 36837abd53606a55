"""Settings from their layers: the preset, towerseg.toml, its sections for the preset and the flight, and --set."""

import difflib
import logging
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sd_resources.errors import InputError
from sd_resources.flights.registry import safe_name
from sd_resources.models.registry import KINDS
from sd_resources.settings.presets import PRESETS
from sd_resources.settings.schema import SAM_PROPOSALS, Deployment, Settings

logger = logging.getLogger("towerseg")

OUTSIDE_THE_METHOD = ("preset", "exports", "checks")

Layer = Mapping[str, Any]
Schema = TypeVar("Schema", bound=BaseModel)


class SettingsFile:
    """towerseg.toml. A wrong key or value anywhere in it is refused at once."""

    def __init__(self, path: Path) -> None:
        try:
            self._common = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
        except ValueError as error:
            raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from error
        self.deployment = _validated(Deployment, self._common.pop("deployment", {}), "deployment.")
        self._presets = self._sections("presets", path)
        self.flights = {safe_name(name): own for name, own in self._sections("flights", path).items()}
        self._warned: set[str] = set()
        for preset, own in self._presets.items():
            if "preset" in own:
                raise InputError(f"In {path}, [presets.{preset}] cannot name another preset.")
            resolve_settings(own, {"preset": preset})
        for flight in ("", *self.flights):
            self.settings_for(flight)

    def settings_for(self, flight: str, overrides: Layer | None = None) -> Settings:
        own, overrides = self.flights.get(flight, {}), overrides or {}
        preset = _preset_of(self._common, own, overrides)
        tuned = self._presets.get(preset, {})
        settings = resolve_settings(self._common, tuned, own, overrides)
        if preset != _preset_of(self._common, own):
            self._warn_of_changes(preset, ((_keys(self._common) - _keys(tuned)) | _keys(own)) - _keys(overrides))
        return settings

    def _sections(self, name: str, path: Path) -> dict[str, Layer]:
        sections = self._common.pop(name, {})
        if not isinstance(sections, dict) or not all(isinstance(each, dict) for each in sections.values()):
            raise InputError(f"In {path}, a {name.removesuffix('s')}'s settings go under [{name}.NAME].")
        return sections

    def _warn_of_changes(self, preset: str, keys: set[str]) -> None:
        """Values that were chosen for one preset must not pass unnoticed for those of another."""
        changed = ", ".join(sorted(key for key in keys if key.partition(".")[0] not in OUTSIDE_THE_METHOD))
        warning = f"towerseg.toml changes the preset {preset}: {changed}. Values under [presets.NAME] change only one."
        if changed and warning not in self._warned:
            self._warned.add(warning)
            logger.warning(warning)


def resolve_settings(*layers: Layer) -> Settings:
    """The preset that the layers name, under the layers in order."""
    preset = _preset_of(*layers)
    settings = _validated(Settings, reduce(_merged, layers, _merged(Settings().model_dump(), PRESETS[preset])))
    for role, kinds in KINDS.items():
        kind, known = getattr(settings, role).kind, [*kinds, *([SAM_PROPOSALS] if role == "detector" else [])]
        if kind not in known:
            raise InputError(f"{role}.kind cannot be {kind}. {_nearest(kind, known)}")
    return settings


def parse_assignments(assignments: Sequence[str]) -> Layer:
    """A layer from texts such as `refine.min_score=0.2`."""
    layer: Layer = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, such as refine.min_score=0.2, not {assignment!r}.")
        layer = _merged(layer, reduce(lambda value, name: {name: value}, reversed(key.split(".")), text))  # type: ignore
    return layer


def _preset_of(*layers: Layer) -> str:
    preset = next((str(layer["preset"]) for layer in reversed(layers) if "preset" in layer), "open")
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset}. {_nearest(preset, list(PRESETS))}")
    return preset


def _keys(layer: Layer) -> set[str]:
    return set(_leaves(layer, ""))


def _merged(base: Layer, over: Layer) -> Layer:
    if "kind" in base and over.get("kind", base["kind"]) != base["kind"]:
        # Weights belong to their kind of model.
        base = {**base, "weights": ""}
    nested = {key for key, value in over.items() if isinstance(value, dict) and isinstance(base.get(key), dict)}
    return {**base, **over, **{key: _merged(base[key], over[key]) for key in nested}}


def _validated(schema: type[Schema], values: Layer, prefix: str = "") -> Schema:
    try:
        return schema.model_validate(values)
    except ValidationError as errors:
        error = errors.errors()[0]
        key, given = prefix + ".".join(part for part in error["loc"] if isinstance(part, str)), error["input"]
        if error["type"] == "extra_forbidden":
            key = next(_leaves(given, f"{key}."), key) if isinstance(given, dict) else key
            known = list(_leaves(schema().model_dump(), prefix))
            raise InputError(f"There is no setting {key}. {_nearest(key, known)}") from None
        raise InputError(f"{key} cannot be {given!r}. {error['msg']}.") from None


def _leaves(layer: Layer, prefix: str) -> Iterator[str]:
    for name, value in layer.items():
        yield from _leaves(value, f"{prefix}{name}.") if value and isinstance(value, dict) else [prefix + name]


def _nearest(wrong: str, known: list[str]) -> str:
    return f"Did you mean {difflib.get_close_matches(wrong.casefold(), known, n=1, cutoff=0)[0]}?"
