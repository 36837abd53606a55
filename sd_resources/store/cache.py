"""Reuse or compute: follows recipes to entries, and recomputes an entry that turns out to be damaged."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from sd_resources.digests import digest_of
from sd_resources.errors import ModelError, PhotoError
from sd_resources.models import registry
from sd_resources.store.entries import DamagedEntryError, Entry, Origin, Store, as_stored
from sd_resources.store.recipes import Model, OnDemand, Recipe, Shared
from sd_resources.structures import Photo
from sd_resources.structures.records import Record, Storable

T = TypeVar("T", bound=Storable)


class Made(NamedTuple):
    entry: Entry
    value: Any


Parts = dict[str, Made]
"""What was got on demand, by signature, kept while one entry is computed."""


class SharedValue(NamedTuple):
    digest: str
    value: Any


@dataclass
class PhotoCache:
    """One photo's entries. `known` goes by recipe signature. It holds no values, and can be sent to another machine."""

    store: Store
    photo: Photo
    identities: dict[Model, str]
    shared: dict[str, SharedValue]
    known: dict[str, Entry] = field(default_factory=dict)

    def find(self, recipe: Recipe) -> Entry | None:
        """The entry, if it and its inputs are in the store. Reads only marks, and computes nothing."""
        if recipe.signature not in self.known:
            entry = self.store.find(recipe.stage, self._key(recipe)) if all(map(self.find, recipe.inputs)) else None
            if entry is None:
                return None
            self.known[recipe.signature] = entry
        return self.known[recipe.signature]

    def entry(self, recipe: Recipe) -> Entry:
        if recipe.signature not in self.known:
            found = self.store.find(recipe.stage, self._key(recipe))
            self.known[recipe.signature] = found or self._compute(recipe, {}, self._origin(recipe)).entry
        return self.known[recipe.signature]

    def value(self, recipe: Recipe) -> Any:
        known = self.known.get(recipe.signature)
        made = self._read(recipe, known) or self._compute(recipe, {}, self._origin(recipe))
        if known and made.entry.digest != known.digest:
            # Keys of this run hold the old digest, so the new value must not pass for it.
            raise PhotoError(f"its {recipe.stage} entry was damaged and came out differently; run again")
        self.known[recipe.signature] = made.entry
        return made.value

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

    def _origin(self, recipe: Recipe) -> Origin:
        return Origin(self.photo.digest, [self.entry(each).digest for each in recipe.inputs])

    def _read(self, recipe: Recipe, entry: Entry | None = None) -> Made | None:
        if entry := entry or self.store.find(recipe.stage, self._key(recipe)):
            with suppress(DamagedEntryError):
                return Made(entry, recipe.result_type.from_record(self.store.read(entry)))
        return None

    def _compute(self, recipe: Recipe, parts: Parts, origin: Origin | None) -> Made:
        uses: list[Entry] = []
        arguments = {name: self._resolve(argument, parts, uses) for name, argument in recipe.arguments.items()}
        record = as_stored(recipe.function(self.photo, **arguments).to_record())
        # Another run may have finished it meanwhile. Its result stands, since a GPU's may differ in the last bits.
        if theirs := self._read(recipe):
            return theirs
        entry = self.store.write(recipe.stage, self._key(recipe), record, list(dict.fromkeys(uses)), origin)
        return Made(entry, recipe.result_type.from_record(record))

    def _resolve(self, argument: Any, parts: Parts, uses: list[Entry]) -> Any:
        match argument:
            case Recipe():
                return self.value(argument)
            case OnDemand(recipe):
                return partial(self._part, recipe, parts, uses)
            case Shared(name):
                return self.shared[name].value
            case Model(role, choice):
                if registry.identity(role, choice) != self._key_part(argument):
                    raise ModelError(f"The {role} model's weights changed during the run, or differ between machines.")
                return registry.load(role, choice)
        return argument

    def _part(self, template: Recipe, parts: Parts, uses: list[Entry], **arguments: Any) -> Any:
        recipe = template.given(**arguments)
        if recipe.signature not in parts:
            parts[recipe.signature] = self._read(recipe) or self._compute(recipe, parts, None)
        entry, value = parts[recipe.signature]
        uses.append(entry)
        return value


class FlightEntry(Generic[T]):
    """An entry that is made for a whole flight. `reused` says whether the store held it already."""

    def __init__(self, store: Store, stage: str, inputs: Any, result_type: type[T], compute: Callable[[], T]) -> None:
        self._store, self._result_type, self._compute = store, result_type, compute
        self._value: T | None = None
        key = digest_of(stage, inputs)
        found = store.find(stage, key)
        self.reused = found is not None
        self.entry = found or self._write(stage, key)
        store.flight_entries.append(self.entry)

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
        return mark.values if mark else as_stored(self.value.to_record())

    def _write(self, stage: str, key: str) -> Entry:
        record = as_stored(self._compute().to_record())
        self._value, self.reused = self._result_type.from_record(record), False
        return self._store.write(stage, key, record)
