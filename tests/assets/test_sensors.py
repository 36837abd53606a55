import shutil

import dagster as dg
import pytest

from sd_assets.cli.options import make_request
from sd_assets.definitions import build_definitions
from sd_assets.graph.dagster_assets import PARTITIONS
from sd_assets.graph.instance import open_instance


@pytest.fixture
def instance(data):
    with open_instance(make_request(data).data) as instance:
        yield instance


@pytest.fixture
def tick(data, instance):
    """Evaluates a sensor on definitions that are never reloaded, and keeps its cursor as the daemon would."""
    definitions, cursors = build_definitions(make_request(data)), {}

    def call(name):
        state = {"cursor": cursors.get(name), "definitions": definitions, "instance_ref": instance.get_ref()}
        with dg.build_sensor_context(instance, **state) as context:
            result = definitions.resolve_sensor_def(name).evaluate_tick(context)
        cursors[name] = result.cursor
        for request in result.dynamic_partitions_requests:
            instance.add_dynamic_partitions(PARTITIONS, request.partition_keys)
        return result.run_requests

    return call


def test_a_dropped_folder_is_added_once_its_copying_has_settled(tick, instance, flight, data):
    for name in ("Site 7", "empty", ".hidden"):
        (data / "flights" / name).mkdir(parents=True)
    for photo in flight.glob("*.jpg"):
        shutil.copy(photo, data / "flights/Site 7")
        shutil.copy(photo, data / "flights/.hidden")
        tick("watch_flights")
        assert not instance.get_dynamic_partitions(PARTITIONS)
    assert not tick("watch_flights")
    assert instance.get_dynamic_partitions(PARTITIONS) == ["Site_7"]

    tick("rebuild_outdated")
    assert [request.partition_key for request in tick("rebuild_outdated")] == ["Site_7"]


def test_changes_are_noticed_and_rebuilt(tick, run, flight, data):
    def settled(sensor):
        tick(sensor)
        return tick(sensor)

    run(flight)
    assert not settled("watch_flights")
    assert not settled("rebuild_outdated")

    (flight / "labels.json").unlink()
    assert not tick("watch_flights")
    [request] = tick("watch_flights")
    assert {key.to_user_string() for key in request.asset_selection} == {"photos", "labels", "examples"}
    [request] = settled("rebuild_outdated")
    assert tick("rebuild_outdated")[0].run_key == request.run_key
    run(flight)
    assert not tick("rebuild_outdated")

    with (data / "towerseg.toml").open("a") as file:
        file.write("\n[flights.orbit]\nrefine.min_depth = 9\n")
    assert not tick("watch_flights")
    assert tick("rebuild_outdated")[0].run_key != request.run_key
