"""A step is an asset without Dagster, so that `ablate`, `tune` and `status` can follow the same graph."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from sd_resources.digests import digest_of
from sd_resources.settings import Settings
from sd_resources.store.cache import FlightEntry
from sd_resources.store.indexes import Index
from sd_resources.store.recipes import Recipe
from sd_resources.structures import Size

if TYPE_CHECKING:
    from sd_assets.graph.flight_run import FlightRun


@dataclass(frozen=True, eq=False, kw_only=True)
class Step:
    """`sources` stamps what the step reads from outside the graph."""

    name: str
    description: str
    group: str
    deps: tuple[Step, ...] = ()
    sources: Callable[[FlightRun], Any] = lambda run: None
    shared: dict[str, Callable[[FlightRun], FlightEntry]] = field(default_factory=dict)

    def make(self, run: FlightRun) -> Index:
        raise NotImplementedError

    def own_settings(self, settings: Settings) -> dict[str, Any]:
        raise NotImplementedError

    @cached_property
    def lineage(self) -> tuple[Step, ...]:
        """Every step before this one, in an order in which they can run, and then this one."""
        return (*dict.fromkeys(step for dep in self.deps for step in dep.lineage), self)

    def version(self, settings: Settings, sample: int | None = None) -> str:
        """Changes exactly when the settings or the code version of this step, or of one before it, change."""
        return digest_of([(step.name, step.own_settings(settings)) for step in self.lineage], sample)[:16]


@dataclass(frozen=True, eq=False, kw_only=True)
class PhotoStep(Step):
    """One entry per photo. Calling the step gives its recipe. `picture(rgb, size_wh, value)` draws a result."""

    recipe: Callable[[Settings], Recipe]
    picture: Callable[[np.ndarray, Size, Any], np.ndarray] | None = None
    needed: Callable[[Settings], bool] = lambda settings: True

    def __call__(self, settings: Settings) -> Recipe:
        return self.recipe(settings)

    def make(self, run: FlightRun) -> Index:
        return run.for_each_photo(self) if self.needed(run.settings) else Index()

    def own_settings(self, settings: Settings) -> dict[str, Any]:
        recipe = self(settings)
        return recipe.own_settings() if self.needed(settings) else {}


@dataclass(frozen=True, eq=False, kw_only=True)
class FlightStep(Step):
    """One result for the whole flight."""

    function: Callable[[FlightRun], Index]
    reads: Callable[[Settings], dict[str, Any]] = lambda settings: {}
    code_version: int = 1

    def make(self, run: FlightRun) -> Index:
        return self.function(run)

    def own_settings(self, settings: Settings) -> dict[str, Any]:
        return self.reads(settings) | {"version": self.code_version}


def photo_step(**fields: Any) -> Callable[[Callable[[Settings], Recipe]], PhotoStep]:
    return lambda recipe: PhotoStep(recipe=recipe, **_named_after(recipe), **fields)


def flight_step(**fields: Any) -> Callable[[Callable[[FlightRun], Index]], FlightStep]:
    return lambda function: FlightStep(function=function, **_named_after(function), **fields)


def _named_after(function: Callable[..., Any]) -> dict[str, Any]:
    return {"name": function.__name__, "description": inspect.getdoc(function)}
