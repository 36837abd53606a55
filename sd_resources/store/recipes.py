"""A recipe is a plain function with its arguments. It gets nothing else, so its key holds all that it depends on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self, get_type_hints

from sd_resources.digests import digest_of
from sd_resources.models.registry import Role
from sd_resources.settings import ModelChoice
from sd_resources.structures.records import Storable


@dataclass(frozen=True)
class Recipe:
    """Makes `function(photo, **arguments)`. Raise `version` when the function's results change.

    An argument is a setting, another recipe (the function gets its value for the same photo), or a wrapper below.
    """

    stage: str
    function: Callable[..., Any]
    arguments: dict[str, Any] = field(default_factory=dict)
    version: int = 1

    @property
    def result_type(self) -> type[Storable]:
        return _result_type(self.function)

    @property
    def inputs(self) -> list["Recipe"]:
        """The recipes whose digests this one's key holds."""
        direct = [argument for argument in self.arguments.values() if isinstance(argument, Recipe)]
        on_demand = [argument.recipe for argument in self.arguments.values() if isinstance(argument, OnDemand)]
        return direct + [each for recipe in on_demand for each in recipe.inputs]

    @cached_property
    def signature(self) -> str:
        """Equal for recipes that are sure to give one photo the same entry."""
        arguments = {name: _signature_of(argument) for name, argument in self.arguments.items()}
        return digest_of(self.stage, self.function.__name__, self.version, arguments)

    def given(self, **arguments: Any) -> Self:
        return replace(self, arguments=self.arguments | arguments)

    def models(self) -> Iterator["Model"]:
        """The models that this recipe may run itself, apart from those of its inputs."""
        for argument in self.arguments.values():
            if isinstance(argument, Model):
                yield argument
            elif isinstance(argument, OnDemand):
                yield from argument.recipe.models()

    def own_settings(self) -> dict[str, Any]:
        """What the user chose for this recipe, apart from what they chose for its inputs."""
        settings: dict[str, Any] = {"method": self.function.__name__, "version": self.version}
        for name, argument in self.arguments.items():
            if isinstance(argument, Model):
                settings[argument.role] = argument.choice
            elif isinstance(argument, OnDemand):
                settings[name] = argument.recipe.own_settings()
            elif not isinstance(argument, Recipe | Shared):
                settings[name] = argument
        return settings


@dataclass(frozen=True)
class Model:
    """The function gets the loaded model; the key gets its identity."""

    role: Role
    choice: ModelChoice


@dataclass(frozen=True)
class OnDemand:
    """The function gets a callable that takes the recipe's remaining arguments. Each call has an entry of its own."""

    recipe: Recipe


@dataclass(frozen=True)
class Shared:
    """The function gets a value that was made for the whole flight."""

    name: str


def _signature_of(argument: Any) -> Any:
    match argument:
        case Recipe():
            return argument.signature
        case OnDemand(recipe):
            return recipe.signature
        case Model() | Shared():
            return vars(argument)
    return argument


@cache
def _result_type(function: Callable[..., Any]) -> type[Storable]:
    return get_type_hints(function)["return"]
