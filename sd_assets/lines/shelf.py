"""The data folder's models/: trained models by name, and in runs/ every training by a hash of what it was given."""

from pathlib import Path

from sd_resources.data_folder import DataFolder
from sd_resources.errors import InputError
from sd_resources.files import write_atomically
from sd_resources.flights.photos import digest_of
from sd_resources.flights.registry import safe_name

SUFFIX = ".safetensors"


class Shelf:
    def __init__(self, data: DataFolder) -> None:
        self.folder = data.root / "models"
        self.runs, self.embedded_photos = self.folder / "runs", self.folder / "embedded"

    def path_of(self, model: str) -> Path:
        """`model` is a name, or the path of a file anywhere."""
        if model.endswith(SUFFIX):
            return Path(model).expanduser().absolute()
        if not model.strip("._-") or safe_name(model) != model:
            raise InputError(f"{model!r} is neither a plain name for a model nor the path of a {SUFFIX} file.")
        return self.folder / f"{model}{SUFFIX}"

    def require(self, model: str) -> Path:
        if not (path := self.path_of(model)).is_file():
            known = ", ".join(sorted(each.stem for each in self.folder.glob(f"*{SUFFIX}")))
            raise InputError(
                f"There is no trained line model at {path}. Train one on labelled photos with "
                f"`towerseg lines train FOLDER`, or name one with --model{f' (here: {known})' if known else ''}."
            )
        return path

    def put(self, path: Path, weights: bytes) -> None:
        """A model that this replaces stays in runs/, even if it was trained elsewhere."""
        if path.exists():
            before = path.read_bytes()
            if before == weights:
                return
            copies = (each for each in self.runs.glob(f"*/*{SUFFIX}") if each.stat().st_size == len(before))
            if not any(each.read_bytes() == before for each in copies):
                write_atomically(self.runs / digest_of(before)[:16] / path.name, before)
        write_atomically(path, weights)
