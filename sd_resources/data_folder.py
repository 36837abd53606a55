"""The data folder: settings, known flights, the store, exports and Dagster's home."""

import os
from functools import cached_property
from pathlib import Path

from upath import UPath

from sd_resources.flights.registry import Registry
from sd_resources.settings.loading import SettingsFile
from sd_resources.store.entries import Store

DATA_VARIABLE = "TOWERSEG_DATA"


def locate(text: str, base: Path | None = None) -> UPath:
    """A URL as it is, or a local path made absolute."""
    path = UPath(text)
    return UPath(((base or Path.cwd()) / path.expanduser()).resolve()) if isinstance(path, Path) else path


class DataFolder:
    def __init__(self, root: Path | str | None = None) -> None:
        self.root = Path(root or os.environ.get(DATA_VARIABLE) or "data").expanduser().resolve()
        self.settings_path = self.root / "towerseg.toml"
        self.settings_file = SettingsFile(self.settings_path)
        self.deployment = self.settings_file.deployment
        self.registry = Registry(self.root / "registry")
        self.flights = locate(self.deployment.flights or "flights", self.root)
        self.store_root = locate(self.deployment.store or "store", self.root)
        self.exports = self.root / "exports"
        self.dagster_home = self.root / "dagster"

    @cached_property
    def store(self) -> Store:
        return Store(self.store_root)

    @property
    def own_folders(self) -> list[UPath]:
        """Where we write, so that our pictures are never taken for a flight's photos."""
        return [UPath(self.exports), UPath(self.dagster_home), self.store_root]
