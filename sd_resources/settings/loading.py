"""Settings from their layers: the preset, towerseg.toml, its section for the flight, and the command line."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from sd_resources.errors import InputError
from sd_resources.models.registry import KINDS
from sd_resources.settings.presets import PRESETS
from sd_resources.settings.schema import SAM_PROPOSALS, Deployment, Settings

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
        self.flights: dict[str, Layer] = self._common.pop("flights", {})
        if not isinstance(self.flights, dict) or not all(isinstance(each, dict) for each in self.flights.values()):
            raise InputError(f"In {path}, a flight's settings go under [flights.NAME].")
        for flight in ("", *self.flights):
            self.settings_for(flight)

    def settings_for(self, flight: str, overrides: Layer | None = None) -> Settings:
        return resolve_settings(self._common, self.flights.get(flight, {}), overrides or {})


def resolve_settings(*layers: Layer) -> Settings:
    """The preset that the layers name, under the layers in order."""
    preset = str(reduce(_merged, layers, {}).get("preset", "open"))
    if preset not in PRESETS:
        raise InputError(f"There is no preset {preset}. {_nearest(preset, list(PRESETS))}")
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
    return f"Did you mean {difflib.get_close_matches(wrong, known, n=1, cutoff=0)[0]}?"
