"""The baseline's process. Its imports wait until it has started, and none is of towerseg."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

from benchmarks.bench import Bench
from benchmarks.timings import Timings


def time_stock(
    bench: Bench, weights: dict[str, Path], settings: dict[str, Any], boxes: list[tuple[Path, np.ndarray]]
) -> Timings:
    """`boxes` pairs each photo with the boxes that stand in for the detector's."""
    os.environ.update(TRANSPARENT_BACKGROUND_FILE_PATH=str(bench.scratch), NO_ALBUMENTATIONS_UPDATE="1")
    sys.modules["pymatting"] = None  # type: ignore[assignment]  # Not used for maps, and compiles for a minute.
    with warnings.catch_warnings(action="ignore"), redirect_stdout(StringIO()):
        from transformers import logging

        from benchmarks.clock import Clock
        from benchmarks.stock import StockRecipe

        logging.disable_progress_bar()
        with _tiny_remover(bench.scratch, weights["saliency"]) if bench.smoke else nullcontext({}) as other:
            recipe = StockRecipe(weights | other, settings)
        clock = Clock()
        for path, given in boxes:
            recipe.run(path, given, clock)
    return clock.timings


@contextmanager
def _tiny_remover(home: Path, weights: Path) -> Iterator[dict[str, Path]]:
    """The package knows one size of network."""
    import torch

    from tests.tiny_models import tiny_inspyrenet

    state = torch.load(weights)
    (home / ".transparent-background").mkdir()
    (home / ".transparent-background/config.yaml").write_text(
        f"base: {{base_size: {[int(state.pop('input_side'))] * 2}}}"
    )
    torch.save(state, home / "tiny.pth")
    with mock.patch.object(
        sys.modules["transparent_background.Remover"], "InSPyReNet_SwinB", lambda **_: tiny_inspyrenet()
    ):
        yield {"saliency": home / "tiny.pth"}
