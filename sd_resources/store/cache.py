"""Reuse or compute: follows recipes to entries, and recomputes an entry that turns out to be damaged."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from sd_resources.digests import digest_of
from sd_resources.errors import PhotoError
from sd_resources.models import registry
from sd_resources.store.entries import DamagedEntryError, Entry, Store
from sd_resources.store.recipes import Model, OnDemand, Recipe, Shared
from sd_resources.structures import Photo
from sd_resources.structures.records import Record, Storable

T = TypeVar("T", bound=Storable)

Parts = dict[Entry, Any]
"""Values got on demand, kept while one entry is computed."""


class SharedValue(NamedTuple):
    digest: str
    value: Any


@dataclass
class PhotoCache:
    """One photo's entries under one set of settings. It can be sent to another machine."""

    store: Store
    photo: Photo
    identities: dict[Model, str]
    shared: dict[str, SharedValue]
    known: dict[str, Entry] = field(default_factory=dict)

    def find(self, recipe: Recipe) -> Entry | None:
        return self.store.find(recipe.stage, self._key(recipe))

    def entry(self, recipe: Recipe) -> Entry:
        if recipe.stage not in self.known:
            self.known[recipe.stage] = self.find(recipe) or self._compute(recipe, {})[0]
        return self.known[recipe.stage]

    def value(self, recipe: Recipe) -> Any:
        entry = self.entry(recipe)
        current, value = self._read_or_compute(recipe, entry, {})
        if current.digest != entry.digest:
            raise PhotoError(f"its {recipe.stage} entry was damaged and came out differently; run again")
        return value

    def _key(self, recipe: Recipe) -> str:
        arguments = {name: self._key_part(argument) for name, argument in recipe.arguments.items()}
        return digest_of(recipe.stage, recipe.function.__name__, recipe.version, self.photo.digest, arguments)

    def _key_part(self, argument: Any) -> Any:
        match argument:
            case Recipe():
                return self.entry(argument).digest
            case OnDemand(recipe):
                return self._key(recipe)
            case Shared(name):
                return self.shared[name].digest
            case Model(role, choice):
                if argument not in self.identities:
                    self.identities[argument] = registry.identity(role, choice)
                return self.identities[argument]
        return argument

    def _compute(self, recipe: Recipe, parts: Parts) -> tuple[Entry, Any]:
        uses: list[Entry] = []
        arguments = {name: self._resolve(argument, parts, uses) for name, argument in recipe.arguments.items()}
        record = recipe.function(self.photo, **arguments).to_record()
        entry = self.store.write(recipe.stage, self._key(recipe), record, tuple(dict.fromkeys(uses)))
        # Through the record, so that a fresh value is exactly what a later run will read.
        return entry, recipe.result_type.from_record(record)

    def _resolve(self, argument: Any, parts: Parts, uses: list[Entry]) -> Any:
        match argument:
            case Recipe():
                return self.value(argument)
            case OnDemand(recipe):
                return partial(self._part, recipe, parts, uses)
            case Shared(name):
                return self.shared[name].value
            case Model(role, choice):
                return registry.load(role, choice)
        return argument

    def _part(self, template: Recipe, parts: Parts, uses: list[Entry], **arguments: Any) -> Any:
        recipe = template.given(**arguments)
        entry = self.find(recipe)
        if entry is None or entry not in parts:
            entry, value = self._read_or_compute(recipe, entry, parts)
            parts[entry] = value
        uses.append(entry)
        return parts[entry]

    def _read_or_compute(self, recipe: Recipe, entry: Entry | None, parts: Parts) -> tuple[Entry, Any]:
        if entry:
            with suppress(DamagedEntryError):
                return entry, recipe.result_type.from_record(self.store.read(entry))
        return self._compute(recipe, parts)


class FlightEntry(Generic[T]):
    """An entry that is made for a whole flight. `reused` says whether the store held it already."""

    def __init__(self, store: Store, stage: str, inputs: Any, result_type: type[T], compute: Callable[[], T]) -> None:
        self._store, self._result_type, self._compute = store, result_type, compute
        self._value: T | None = None
        key = digest_of(stage, inputs)
        found = store.find(stage, key)
        self.reused = found is not None
        self.entry = found or self._write(stage, key)

    @property
    def value(self) -> T:
        if self._value is None:
            try:
                self._value = self._result_type.from_record(self._store.read(self.entry))
            except DamagedEntryError:
                self.entry = self._write(self.entry.stage, self.entry.key)
        assert self._value is not None
        return self._value

    @property
    def summary(self) -> Record:
        """The entry's JSON values, without reading its arrays."""
        mark = self._store.read_mark(self.entry.stage, self.entry.key)
        return mark["values"] if mark else self.value.to_record()

    def _write(self, stage: str, key: str) -> Entry:
        record = self._compute().to_record()
        self._value = self._result_type.from_record(record)
        return self._store.write(stage, key, record)
