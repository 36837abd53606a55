"""One flight under one set of settings."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from upath import UPath

from sd_assets.graph.loop import Job, Outcome, reuse_or_compute
from sd_assets.graph.steps import PhotoStep, Step
from sd_resources.compute import run_on_cluster, run_tasks
from sd_resources.data_folder import DataFolder, locate
from sd_resources.digests import digest_of
from sd_resources.flights.finding import Listing, list_folder
from sd_resources.flights.registry import Flight
from sd_resources.models import registry
from sd_resources.settings import Settings
from sd_resources.store.cache import FlightEntry, PhotoCache, SharedValue
from sd_resources.store.entries import Entry, Store
from sd_resources.store.format import require_on_worker
from sd_resources.store.indexes import Index, index_path, require_index, save_index
from sd_resources.store.leases import take_lease
from sd_resources.store.pins import pin
from sd_resources.store.recipes import Model, Recipe
from sd_resources.structures import Photo

Progress = Callable[[str, int, int], None]
"""Told the step's name, and how many of how many photos are done."""

REMOTE_LOOKUPS = 32


def no_progress(step: str, done: int, total: int) -> None:
    pass


class FlightRun:
    """`goal` is the last step that will be asked for: its models are fetched before any long work."""

    def __init__(
        self,
        data: DataFolder,
        flight: Flight,
        settings: Settings,
        goal: Step,
        sample: int | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self.data, self.flight, self.settings, self.goal = data, flight, settings, goal
        self.sample, self.progress = sample, progress
        self.store = Store(data.store_root)
        self.indexes: dict[str, Index] = {}
        self._identities: dict[Model, str] = {}
        self._shared: dict[str, FlightEntry] = {}
        self._recipes: dict[PhotoStep, Recipe] = {}
        self._started = self._models_fetched = False

    @cached_property
    def listing(self) -> Listing:
        return list_folder(locate(self.flight.folder), exclude=self.data.own_folders)

    def make(self, step: Step) -> Index:
        """Runs one step, whose upstream steps have run, as part of what `gc` keeps as the flight's last run."""
        if not self._started:
            self._pin("last run")
            self._started = True
        index = self._make(step)
        if step is self.goal:
            self._pin("last finished run")
        return index

    def make_through(self, step: Step) -> Index:
        """Runs a step and all before it, without Dagster. `gc` keeps the results only if the caller pins them."""
        for each in step.lineage:
            if each.name not in self.indexes:
                save_index(self.index_path(each), self._make(each))
        return self.indexes[step.name]

    def index(self, step: Step) -> Index:
        """The step's result in this run, or else in the last run with the same settings."""
        if step.name not in self.indexes:
            self.indexes[step.name] = require_index(self.index_path(step))
        return self.indexes[step.name]

    def index_path(self, step: Step) -> UPath:
        return index_path(self.store, self.flight.name, step.name, step.version(self.settings, self.sample))

    def inputs_of(self, step: Step) -> str:
        """A hash of what the step would be made from now."""
        return digest_of(step.sources(self), [self.index(dep).data_version for dep in step.deps])

    def failures(self, *steps: Step) -> dict[str, str]:
        """Photo names, with the reason, that failed in these steps or before."""
        lineage = [each for step in steps for each in step.lineage]
        return {name: why for each in reversed(lineage) for name, why in self.index(each).failures.items()}

    def photos(self, *steps: Step) -> list[Photo]:
        """The photos that came through these steps."""
        failed = self.failures(*steps)
        return [photo for photo in self.index(steps[0].lineage[0]).photos if photo.name not in failed]

    def recipe(self, step: PhotoStep) -> Recipe:
        if step not in self._recipes:
            self._recipes[step] = step(self.settings)
        return self._recipes[step]

    def value(self, step: PhotoStep, photo: Photo) -> Any:
        return self.cache(photo, step).value(self.recipe(step))

    def shared(self, step: Step, name: str) -> FlightEntry:
        if name not in self._shared:
            self._shared[name] = step.shared[name](self)
        return self._shared[name]

    def cache(self, photo: Photo, step: Step) -> PhotoCache:
        """The photo's entries up to `step`, knowing those that this run has made."""
        flight_wide = {name: self.shared(each, name) for each in step.lineage for name in each.shared}
        shared = {name: SharedValue(made.entry.digest, made.value) for name, made in flight_wide.items()}
        known = {
            self.recipe(each).signature: entry
            for each in step.lineage
            if isinstance(each, PhotoStep) and (entry := self._entry_of(each, photo))
        }
        return PhotoCache(self.store, photo, self._identities, shared, known)

    def for_each_photo(self, step: PhotoStep) -> Index:
        self.indexes.pop(step.name, None)
        recipe, caches = self.recipe(step), [self.cache(photo, step) for photo in self.photos(*step.deps)]
        jobs = {
            cache.photo.name: Job(cache.photo.digest, found, partial(cache.entry, recipe))
            for cache, found in zip(caches, self._find_all(caches, recipe), strict=True)
        }
        index = reuse_or_compute(jobs, partial(self._run, recipe), partial(self.progress, step.name))
        index.digests = {name: job.identity for name, job in jobs.items()}
        index.whole = [self.shared(step, name).entry for name in step.shared]
        return index

    def fetch_models(self) -> None:
        if not self._models_fetched:
            steps = [step for step in self.goal.lineage if isinstance(step, PhotoStep) and step.needed(self.settings)]
            for model in dict.fromkeys(model for step in steps for model in self.recipe(step).models()):
                registry.fetch(model.role, model.choice)
                if model.role == "detector":
                    registry.check_prompt(self.settings.detector)
            self._models_fetched = True

    def _make(self, step: Step) -> Index:
        take_lease(self.store)
        started = time.perf_counter()
        asides = self.store.flight_entries = []
        index = step.make(self)
        # The same list, so that it also gets what the step's checks and previews ask for.
        index.asides = asides
        index.made_from = self.inputs_of(step)
        index.seconds = round(time.perf_counter() - started, 3)
        self.indexes[step.name] = index
        return index

    def _pin(self, what: str) -> None:
        run = {"flight": self.flight.name, "settings": self.settings.model_dump(mode="json")}
        pin(self.store, f"{what} of {self.flight.name}", map(self.index_path, self.goal.lineage), run)

    def _find_all(self, caches: list[PhotoCache], recipe: Recipe) -> list[Entry | None]:
        """On S3 a look-up is mostly waiting, so many are made at once."""
        if isinstance(self.store.root, Path):
            return [cache.find(recipe) for cache in caches]
        with ThreadPoolExecutor(REMOTE_LOOKUPS) as pool:
            return list(pool.map(lambda cache: cache.find(recipe), caches))

    def _run(self, recipe: Recipe, tasks: Sequence[Callable[[], Outcome]]) -> Iterator[Outcome]:
        if scheduler := self.data.deployment.scheduler:
            # Workers fetch their own models, and keep them for the next step and the next flight.
            yield from run_on_cluster(tasks, scheduler, partial(require_on_worker, self.store.root))
            return
        if any(recipe.models()):
            self.fetch_models()
        try:
            yield from run_tasks(tasks)
        finally:
            registry.release_models()

    def _entry_of(self, step: PhotoStep, photo: Photo) -> Entry | None:
        index = self.indexes.get(step.name)
        # An index from an earlier run may hold another photo under this name.
        return index.entries.get(photo.name) if index and index.digests.get(photo.name) == photo.digest else None
