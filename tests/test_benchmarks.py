"""The benchmarks still run. Their figures are not looked at."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from benchmarks import __main__ as runner
from benchmarks import bench
from benchmarks.precision import matched_ious
from sd_resources.structures import Mask


@pytest.fixture
def smoke(tmp_path, monkeypatch, capsys):
    """Runs rows on tiny models. Threads stand in for processes, each of which would import torch again."""
    monkeypatch.setattr(runner, "INPUTS", tmp_path)
    monkeypatch.setattr(bench, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setitem(sys.modules, "pymatting", None)
    with mock.patch.dict(os.environ):
        yield lambda *rows: (runner.main(["--smoke", *rows]), *capsys.readouterr())


def test_every_row_runs_and_the_paper_row_ends_in_its_speedup(smoke):
    status, out, err = smoke(*(row for row in runner.ROWS | runner.ON_REQUEST if row != "paper"), "paper")
    assert status == 0, err
    assert "0 computed, 0 opened" in out
    assert re.fullmatch(r"speedup \d+\.\d\d", out.splitlines()[-1])


def test_masks_that_differ_fail_the_row_and_give_no_speedup(smoke, monkeypatch):
    monkeypatch.setattr("sd_assets.segmentation.masks.best_view", lambda views, _: views.views[0]._replace(x0=200))
    status, out, err = smoke("paper", "outside")
    assert (status, "speedup" in out, "times as fast" in out) == (1, False, True)
    assert "MismatchError" in err


def test_the_baseline_imports_nothing_of_ours_and_the_model_row_neither_dagster_nor_zarr():
    script = """
import sys, benchmarks.__main__, benchmarks.stock_process
assert "sd_resources" not in sys.modules
import benchmarks.models
assert not {"dagster", "zarr", "sd_assets"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], check=True)


def test_masks_are_paired_one_to_one_and_only_if_they_show_the_same_object():
    def bars(*lefts):
        return [Mask.from_crop(np.ones((1, 10), bool), (left, 0)).to_coco((100, 1)) for left in lefts]

    assert matched_ious(bars(), bars(0)).size == 0
    assert matched_ious(bars(0, 40, 70), bars(41, 0, 1, 78)).tolist() == [1, 9 / 11]
