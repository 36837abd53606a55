"""Where weights come from: the Hugging Face hub, a path on this machine, or a published file."""

import hashlib
import logging
import re
import shutil
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub import constants, errors
from huggingface_hub.utils import disable_progress_bars

from sd_resources.errors import ModelError

logger = logging.getLogger("towerseg")

PINNED_REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/sam-vit-base": "70c1a07f894ebb5b307fd9eaaee97b9dfc16068f",
    "facebook/sam-vit-huge": "87aecf0df4ce6b30cd7de76e87673c49644bdf67",
    "Intel/dpt-large": "bc15f29aa3a80d532f2ed650b5e16ac48d8958f9",
}
MODEL_FILES = ["*.json", "vocab.txt", "merges.txt", "*.safetensors"]
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(?<!\.pth)", re.ASCII)
USE_A_COPY = "or set the model's weights to the path of a copy"


@dataclass(frozen=True)
class HubModel:
    name: str
    is_single_file = False

    def __str__(self) -> str:
        return self.name

    def identity(self) -> str:
        return f"{self.name}@{self._revision()}"

    def fetch(self) -> Path:
        revision = self._revision()
        with self._explained():
            with suppress(errors.LocalEntryNotFoundError):
                folder = Path(self._snapshot(revision, local_files_only=True))
                if any(folder.glob("*.safetensors")):
                    return folder
            _announce(
                self.name, sum(f.file_size or 0 for f in self._snapshot(revision, dry_run=True) if f.will_download)
            )
            return Path(self._snapshot(revision))

    def _revision(self) -> str:
        """The pinned commit, or else the one first seen, so that a change on the hub never changes a result."""
        if self.name in PINNED_REVISIONS:
            return PINNED_REVISIONS[self.name]
        with self._explained():
            with suppress(errors.RevisionResolutionError):
                return hub.resolve_revision(self.name, local_files_only=True).resolved
            return hub.resolve_revision(self.name).resolved

    def _snapshot(self, revision: str, **options: Any) -> Any:
        disable_progress_bars()
        return hub.snapshot_download(
            self.name, revision=revision, allow_patterns=MODEL_FILES, ignore_patterns="*/*", **options
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            cause = error if isinstance(error, errors.HfHubHTTPError) else error.__cause__ or error
            status = cause.response.status_code if isinstance(cause, errors.HfHubHTTPError) else None
            if isinstance(cause, errors.GatedRepoError) or status == 403:
                problem = f"is gated: ask for access at https://huggingface.co/{self.name} and run `hf auth login`"
            elif status in (401, 404):
                problem = "is neither a folder here nor a model that you can see on the hub: check the name"
            else:
                problem = f"could not be downloaded ({type(cause).__name__}): check the connection and the disk"
            raise ModelError(f"The model {self.name} {problem}, {USE_A_COPY}") from error


@dataclass(frozen=True)
class LocalModel:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    @property
    def is_single_file(self) -> bool:
        return self.path.is_file()

    def identity(self) -> str:
        in_folder = {file for pattern in [*MODEL_FILES, "pytorch_model*.bin"] for file in self.path.glob(pattern)}
        files = [self.path] if self.is_single_file else sorted(f for f in in_folder if not f.name.startswith("."))
        try:
            return "sha256:" + hashlib.sha256("".join(map(_remembered_digest, files)).encode()).hexdigest()
        except OSError as error:
            raise ModelError(f"The model {self} cannot be read ({error.strerror}): check its files") from error

    def fetch(self) -> Path:
        return self.path


@dataclass(frozen=True)
class Download:
    url: str
    md5: str
    is_single_file = True

    def __str__(self) -> str:
        return self.url

    def identity(self) -> str:
        return f"md5:{self.md5}"

    def fetch(self) -> Path:
        try:
            folder = hub.cached_assets_path("towerseg", "weights", self.md5, assets_dir=hub.constants.HF_ASSETS_CACHE)
            path = folder / Path(self.url).name
            if not path.exists():
                with FileLock(path.with_suffix(".lock")):
                    if not path.exists():
                        self._download(path)
        except (OSError, HTTPException) as error:
            raise ModelError(f"The model {self} could not be downloaded ({error}): try again, {USE_A_COPY}") from error
        return path

    def _download(self, path: Path) -> None:
        if hub.is_offline_mode():
            raise OSError("HF_HUB_OFFLINE is set")
        partial = path.with_suffix(".partial")
        with urllib.request.urlopen(self.url, timeout=30) as response, partial.open("wb") as file:
            _announce(path.name, response.length or 0)
            shutil.copyfileobj(response, file)
        if _digest(partial, "md5") != self.md5:
            partial.unlink()
            raise OSError("its checksum is wrong")
        partial.replace(path)


Source = HubModel | LocalModel | Download


def locate(weights: str | Download) -> Source:
    """A path that exists wins over a hub model of the same name."""
    if isinstance(weights, Download):
        return weights
    if (path := Path(weights).expanduser()).exists():
        return LocalModel(path.absolute())
    if HUB_NAME.fullmatch(weights):
        return HubModel(weights)
    raise ModelError(
        f"The model {weights} does not exist: give the path of a folder or file, or a hub name (owner/name)"
    )


def _announce(name: str, size: int) -> None:
    if size:
        logger.info("Downloading %s (%s MB), this once", name, f"{size / 1e6:,.0f}")


def _digest(file: Path, algorithm: str) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def _remembered_digest(file: Path) -> str:
    """Hashing gigabytes takes seconds, so the answer is kept for as long as the file is untouched."""
    stat = file.stat()
    state = repr((file.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
    note = Path(constants.HF_ASSETS_CACHE, "towerseg", "digests", hashlib.sha256(state.encode()).hexdigest())
    with suppress(OSError):
        if digest := note.read_text():
            return digest
    digest = _digest(file, "sha256")
    with suppress(OSError):  # A read-only cache only costs time.
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(digest)
    return digest
