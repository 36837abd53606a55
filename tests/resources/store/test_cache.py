import shutil
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pytest

from sd_resources.errors import ModelError, PhotoError
from sd_resources.settings import ModelChoice
from sd_resources.store.cache import FlightEntry, PhotoCache, SharedValue
from sd_resources.store.recipes import Model, OnDemand, Recipe, Shared
from sd_resources.structures import Photo
from sd_resources.structures.records import PlainRecord
from tests.resources.store import damage

PHOTO = Photo("a.jpg", "/flight/a.jpg", "content", (4, 3))
calls = Counter()


@dataclass
class Numbers(PlainRecord):
    values: np.ndarray
    note: object = None


def count_up(photo, stop, note=None) -> Numbers:
    calls["count_up"] += 1
    return Numbers(np.arange(1, min(stop, 5) + 1), note)


def scale(photo, numbers, factor) -> Numbers:
    calls["scale"] += 1
    return Numbers(numbers.values * factor)


def join(photo, part, stops) -> Numbers:
    return Numbers(np.concatenate([part(stop=stop).values for stop in stops]))


def never_the_same(photo) -> Numbers:
    calls["never_the_same"] += 1
    return Numbers(np.array([calls["never_the_same"]]))


def scaled(stop=3, factor=2):
    return Recipe("scaled", scale, {"numbers": Recipe("counted", count_up, {"stop": stop}), "factor": factor})


@pytest.fixture
def cache(store):
    """Each call stands for a new run."""
    calls.clear()
    return lambda photo=PHOTO, **shared: PhotoCache(store, photo, {}, shared)


def test_finding_computes_nothing(cache):
    assert cache().find(scaled()) is None
    assert not calls
    assert cache().entry(scaled()) == cache().find(scaled())


def test_only_what_a_setting_reaches_is_computed_and_going_back_is_free(cache):
    assert cache().value(scaled(factor=2)).values.tolist() == [2, 4, 6]
    assert cache().value(scaled(factor=3)).values.tolist() == [3, 6, 9]
    assert cache().value(scaled(factor=2)).values.tolist() == [2, 4, 6]
    assert calls == {"count_up": 1, "scale": 2}


def test_an_unchanged_intermediate_result_stops_the_recomputation(cache):
    assert cache().entry(scaled(stop=6)) == cache().entry(scaled(stop=7))
    assert calls == {"count_up": 2, "scale": 1}


def test_a_photo_is_its_content(cache):
    entry = cache().entry(scaled())
    assert cache(replace(PHOTO, name="b.jpg", url="/elsewhere/b.jpg")).find(scaled()) == entry
    assert cache(replace(PHOTO, digest="other")).find(scaled()) is None


def test_a_new_version_is_a_new_entry(cache):
    cache().entry(scaled())
    assert cache().find(replace(scaled(), version=2)) is None


def test_one_cache_tells_two_recipes_of_one_stage_apart(cache):
    one = cache()
    assert [one.value(scaled(stop=stop)).values.tolist() for stop in (1, 2)] == [[2], [2, 4]]


def test_a_shared_value_is_part_of_the_key(cache):
    recipe = Recipe("counted", count_up, {"stop": Shared("stop")})
    assert len(cache(stop=SharedValue("two", 2)).value(recipe).values) == 2
    assert len(cache(stop=SharedValue("three", 3)).value(recipe).values) == 3


def test_a_models_weights_and_precision_are_in_the_key_and_its_path_is_not(cache, tmp_path):
    def recipe(folder, precision="fp32"):
        model = Model("depth", ModelChoice(kind="dpt", weights=str(tmp_path / folder), precision=precision))
        return Recipe("counted", count_up, {"stop": 1, "note": model})

    for folder, weights in (("first", b"1"), ("copy", b"1"), ("other", b"2")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "model.safetensors").write_bytes(weights)
    run = cache()
    run.store.write("counted", run._key(recipe("first")), {"values": np.ones(1)})
    assert cache().value(recipe("copy")).values == 1, "these weights cannot be loaded, and need not be"
    assert run.find(recipe("other")) is None
    assert run.find(recipe("first", "reduced")) is None

    (tmp_path / "other/model.safetensors").write_bytes(b"replaced")
    with pytest.raises(ModelError, match="changed during the run"):
        run.entry(recipe("other"))


def test_parts_got_on_demand_outlive_the_entry_that_asked_for_them(cache, store):
    def joined(*stops):
        return Recipe("joined", join, {"part": OnDemand(Recipe("counted", count_up)), "stops": stops})

    entry = cache().entry(joined(1, 2, 1))
    assert [used.stage for used in store.read_mark("joined", entry.key).uses] == ["counted"] * 2
    assert cache().value(joined(2, 3)).values.tolist() == [1, 2, 1, 2, 3]
    assert calls == {"count_up": 3}


def test_a_fresh_value_is_what_a_later_run_reads(cache):
    recipe = Recipe("counted", count_up, {"stop": 1, "note": {1: (2, 3)}})
    assert cache().value(recipe).note == cache().value(recipe).note == {"1": [2, 3]}


def test_a_failure_is_not_cached(cache):
    for _ in range(2):
        with pytest.raises(TypeError):
            cache().entry(scaled(factor=None))
    assert calls == {"count_up": 1, "scale": 2}


@pytest.mark.parametrize("harm", damage.OF_ARRAYS + damage.OF_MARKS)
def test_a_damaged_input_is_recomputed(cache, store, harm):
    run = cache()
    run.entry(scaled())
    harm(next((store.root / "entries/counted").iterdir()))
    assert run.value(scaled(factor=3)).values.tolist() == [3, 6, 9]
    assert calls["count_up"] == 2


def test_an_input_that_comes_out_differently_never_passes_for_the_old_one(cache, store):
    recipe = Recipe("scaled", scale, {"numbers": Recipe("noise", never_the_same), "factor": 10})
    cache().entry(recipe.arguments["numbers"])
    damage.delete_chunks(next((store.root / "entries/noise").iterdir()))
    with pytest.raises(PhotoError, match="run again"):
        cache().value(recipe)
    assert cache().value(recipe).values.tolist() == [20]


def test_of_two_runs_that_compute_one_entry_the_first_to_finish_wins(cache):
    def overtaken(photo) -> Numbers:
        calls["overtaken"] += 1
        return Numbers(np.array([2])) if calls["overtaken"] == 2 else Numbers(cache().value(recipe).values + 1)

    recipe = Recipe("noise", overtaken)
    assert cache().value(recipe).values.tolist() == [2]


@pytest.mark.parametrize("harm", [damage.delete_chunks, shutil.rmtree])
def test_a_flights_entry_is_reused_and_mended(store, cache, harm):
    def made(stop):
        return FlightEntry(store, "whole", stop, Numbers, lambda: count_up(PHOTO, stop, "note"))

    assert [made(stop).reused for stop in (2, 2, 3)] == [False, True, False]
    found = made(2)
    harm(store.path_of("whole", found.entry.key))
    assert (found.summary["note"], found.value.values.tolist(), found.reused) == ("note", [1, 2], False)
    assert made(2).value.values.tolist() == [1, 2]
    assert calls == {"count_up": 3}
