"""What the tests' processes import once, before they fork."""

import tempfile
from importlib import import_module

import dagster as dg

from sd_assets.cli.options import make_request
from sd_assets.graph.instance import open_instance
from tests.speed import freeze_heap

LIBRARIES = ["distributed", "matplotlib", "pandas", "zarr"]
MODELS = [f"sd_resources.models.{name}" for name in ("dinov2", "dpt", "sam")]

for name in ["sd_assets.launching", "sd_assets.cli.outcomes", *LIBRARIES, *MODELS]:
    import_module(name)
# Dagster imports much of itself only when it first runs something.
with tempfile.TemporaryDirectory() as folder, open_instance(make_request(folder).data) as instance:
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    dg.materialize([dg.asset(name="first")(lambda: None)], quiet, instance)
freeze_heap()
