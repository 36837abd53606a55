"""What the tests' processes import once, before they fork."""

from importlib import import_module

from tests.speed import freeze_heap

MODELS = [f"sd_resources.models.{name}" for name in ("dinov2", "dpt", "sam")]

for name in ("sd_assets.launching", "sd_assets.cli.outcomes", "distributed", "zarr", *MODELS):
    import_module(name)
freeze_heap()
