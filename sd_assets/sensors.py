"""The sensors. Each tick reads towerseg.toml anew, as each run does."""

import json
from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from sd_assets.arrivals import new_folders, register_arrival
from sd_assets.graph.dagster_assets import FLIGHTS, PARTITIONS
from sd_assets.graph.flight_run import FlightRun
from sd_assets.graph.freshness import outdated_steps
from sd_assets.graph.instance import UNDER_WAY, clear_dead_runs
from sd_assets.pipeline import LAST_STEP, STEPS, Request
from sd_assets.versions import code_version
from sd_resources.data_folder import DataFolder
from sd_resources.digests import digest_of
from sd_resources.errors import InputError
from sd_resources.flights.walking import walk

SECONDS_BETWEEN_TICKS = 30
INTAKE = [step for step in STEPS.values() if step.group == "intake"]


class Settling:
    """Copying has settled when a tick finds the stamp that the one before it found."""

    def __init__(self, cursor: str | None) -> None:
        self._before: dict[str, str] = json.loads(cursor or "{}")
        self._now: dict[str, str] = {}

    def settled(self, key: str, stamp: str) -> bool:
        self._now[key] = stamp
        return self._before.get(key) == stamp

    @property
    def cursor(self) -> str:
        return json.dumps(self._now)


def build_sensors(root: Path, job_name: str) -> list[dg.SensorDefinition]:
    @dg.sensor(
        job_name=job_name, minimum_interval_seconds=SECONDS_BETWEEN_TICKS, default_status=dg.DefaultSensorStatus.RUNNING
    )
    def watch_flights(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Adds folders dropped into flights/, and reads changed photos and labels. It runs no model."""
        data, settling = DataFolder(root), Settling(context.cursor)
        clear_dead_runs(data, context.instance)
        for folder in new_folders(data):
            if settling.settled(str(folder), digest_of(walk(folder))):
                register_arrival(data, folder, context.log.warning)
        selection = [dg.AssetKey(step.name) for step in INTAKE]
        requests = [
            dg.RunRequest(f"{run.flight.name} {stamp}", partition_key=run.flight.name, asset_selection=selection)
            for run, stamp in _quiet_flights(context, Request(data), settling)
            if run.index_path(INTAKE[0]).exists() and outdated_steps(run, INTAKE)
        ]
        new = sorted({*data.registry.names()} - {*context.instance.get_dynamic_partitions(PARTITIONS)})
        additions = [FLIGHTS.build_add_request(new)] if new else []
        return dg.SensorResult(requests, cursor=settling.cursor, dynamic_partitions_requests=additions)

    @dg.sensor(job_name=job_name, minimum_interval_seconds=SECONDS_BETWEEN_TICKS)
    def rebuild_outdated(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Materializes each flight that is new, or whose photos, labels or settings have changed."""
        request, settling = Request(DataFolder(root)), Settling(context.cursor)
        version, requests = code_version(request, LAST_STEP), []
        for run, stamp in _quiet_flights(context, request, settling):
            last_id, last_version = _last_materialization(context.instance, run.flight.name)
            if last_version != version or outdated_steps(run, LAST_STEP.lineage):
                # A flight that fails keeps its key, so it is tried again only when something has changed.
                key = f"{run.flight.name} {digest_of(stamp, version, last_id)}"
                requests.append(dg.RunRequest(key, partition_key=run.flight.name))
        return dg.SensorResult(requests, cursor=settling.cursor)

    return [watch_flights, rebuild_outdated]


def _quiet_flights(
    context: dg.SensorEvaluationContext, request: Request, settling: Settling
) -> Iterator[tuple[FlightRun, str]]:
    """The flights that are neither being copied nor run, each with a stamp of its files."""
    runs = context.instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.QUEUED, *UNDER_WAY]))
    busy = {run.tags.get("dagster/partition") for run in runs}
    for name in context.instance.get_dynamic_partitions(PARTITIONS):
        try:
            run = request.open(name)
            stamp = digest_of([step.sources(run) for step in INTAKE])
        except (InputError, OSError) as error:
            context.log.warning(f"{name}: {error}")
            continue
        if settling.settled(name, stamp) and name not in busy:
            yield run, stamp


def _last_materialization(instance: dg.DagsterInstance, flight: str) -> tuple[int | None, str | None]:
    """Its id and its code version."""
    wanted = dg.AssetRecordsFilter(dg.AssetKey(LAST_STEP.name), asset_partitions=[flight])
    for record in instance.fetch_materializations(wanted, limit=1).records:
        return record.storage_id, (record.asset_materialization.tags or {}).get("dagster/code_version")  # type: ignore[union-attr]
    return None, None
