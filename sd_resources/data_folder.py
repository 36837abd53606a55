"""The data folder: settings, known flights, the store, exports and Dagster's home."""

import os
import re
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from upath import UPath

from sd_resources.compute import check_address
from sd_resources.errors import InputError
from sd_resources.flights.registry import Registry
from sd_resources.settings.loading import SettingsFile
from sd_resources.store.entries import Store
from sd_resources.store.format import check_format

DATA_VARIABLE = "TOWERSEG_DATA"
URL = re.compile(r"[\w+.:-]+://")
# A bucket's name holds no colon and no at sign, and a signed URL has a query.
PLAIN_S3_URL = re.compile(r"s3://[\w.-]+(/(?!.*\?.*=).*)?")


def locate(text: str, base: Path | None = None) -> UPath:
    """An S3 URL as it is, or a local path made absolute. A refused URL is never repeated: it may hold a secret."""
    if not URL.match(text):
        return UPath(((base or Path.cwd()) / Path(text).expanduser()).resolve())
    if not PLAIN_S3_URL.fullmatch(text):
        raise InputError(
            "A URL must be a plain s3://BUCKET/PATH, with no credentials in it. "
            "Give those in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in an AWS profile."
        )
    if find_spec("s3fs") is None:
        raise InputError(f"{text} needs the package s3fs: run pip install 'towerseg[cluster]'")
    return UPath(text)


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
        check_address(self.deployment.scheduler)
        check_format(self.store_root)

    @cached_property
    def store(self) -> Store:
        return Store(self.store_root)

    @property
    def own_folders(self) -> list[UPath]:
        """Where we write, so that our pictures are never taken for a flight's photos."""
        return [UPath(self.exports), UPath(self.dagster_home), self.store_root]
