"""The code versions by which Dagster tells that an asset is unsynced."""

from sd_assets.graph.steps import Step
from sd_assets.pipeline import Request
from sd_resources.digests import digest_of


def code_version(request: Request, step: Step) -> str:
    """Dagster has one version per asset, so it covers the settings of every flight that has some of its own."""
    common = step.version(request.settings_for(""), request.sample)
    own = {
        name: step.version(request.settings_for(name), request.sample) for name in request.data.settings_file.flights
    }
    return digest_of(common, {name: version for name, version in own.items() if version != common})[:16]
