"""A quick look at whether a model's files are whole and of the right kind, before any long work."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import safe_open

from sd_resources.errors import ModelError

LEGACY_TORCH_MAGIC = b"\x80\x02\x8a\nl\xfc\x9cF\xf9 j\xa8P\x19"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns whatever a library raises about a model's files into one line."""
    try:
        yield
    except (ModelError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:160] or type(error).__name__
        raise ModelError(
            f"The model at {path} is damaged or incomplete ({reason}): delete it, then download or copy it again"
        ) from error


def check_checkpoint(path: Path, model_type: str) -> None:
    """Reads only headers. `path` is a torch file, or a transformers folder that must hold a `model_type`."""
    with reading(path):
        if path.is_file():
            _check_weights(path)
            return
        found = json.loads((path / "config.json").read_bytes()).get("model_type", "")
        if found != model_type and not found.startswith(f"{model_type}_"):
            raise ModelError(f"The model at {path} is a {found!r}, not a {model_type!r}: change its kind or weights")
        if not [json.loads(file.read_bytes()) for file in path.glob("p*rocessor_config.json")]:
            raise FileNotFoundError("it has no preprocessor_config.json")
        for file in _weight_files(path):
            _check_weights(file)


def _weight_files(folder: Path) -> set[Path]:
    for name in ("model.safetensors", "pytorch_model.bin"):
        if (folder / name).exists():
            return {folder / name}
        if (index := folder / f"{name}.index.json").exists():
            return {folder / shard for shard in json.loads(index.read_bytes())["weight_map"].values()}
    raise FileNotFoundError("it has no model.safetensors")


def _check_weights(file: Path) -> None:
    if file.suffix == ".safetensors":
        safe_open(file, "numpy")
        return
    with file.open("rb") as stream:
        if stream.read(len(LEGACY_TORCH_MAGIC)) != LEGACY_TORCH_MAGIC and not zipfile.is_zipfile(stream):
            raise ValueError(f"{file.name} is not a whole torch file")
