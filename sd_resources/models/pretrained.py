"""Reading a transformers folder quietly, and never with weights left random."""

import threading
from pathlib import Path
from typing import Any

import torch
import transformers

from sd_resources.models.checkpoints import reading

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_building = threading.Lock()  # transformers changes torch's global state while it builds a model.


def load_model(model_class: Any, path: Path, unused: tuple[str, ...] = (), **options: Any) -> Any:
    """The model in float32. Only weights whose names start with one of `unused` may be absent."""
    with _building, reading(path):
        model, report = model_class.from_pretrained(
            path, dtype=torch.float32, local_files_only=True, output_loading_info=True, **options
        )
        if missing := sorted(name for name in report["missing_keys"] if not name.startswith(unused)):
            raise ValueError(f"it lacks {len(missing)} of its weights, such as {missing[0]}")
    return model


def load_processor(processor_class: Any, path: Path) -> Any:
    """A processor, tokenizer or configuration."""
    with reading(path):
        return processor_class.from_pretrained(path, local_files_only=True)
