import socket

import dagster as dg

from sd_assets.graph.instance import HOST_TAG, open_instance, staying_alive
from sd_resources.data_folder import DataFolder

STARTED, FAILURE = dg.DagsterRunStatus.STARTED, dg.DagsterRunStatus.FAILURE


def test_only_this_machines_dead_runs_are_cleared_at_start_up(tmp_path):
    data = DataFolder(tmp_path)
    with open_instance(data) as instance:
        assert not instance.telemetry_enabled
        hosts = [{HOST_TAG: socket.gethostname()}, {HOST_TAG: "elsewhere"}, {}, {}]
        runs = [instance.add_run(dg.DagsterRun("job", status=STARTED, tags=tags)) for tags in hosts]
        with staying_alive(data, instance, runs[-1]):
            open_instance(data).dispose()
        assert [instance.get_run_by_id(run.run_id).status for run in runs] == [FAILURE, STARTED, STARTED, STARTED]
