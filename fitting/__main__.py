"""python -m fitting [probe] [ranker]: the ranker reads the probe's chances, so a new probe needs a new ranker."""

import sys
from tempfile import TemporaryDirectory

import numpy as np

from fitting.probe import fit_probe
from fitting.ranker import fit_ranker
from sd_resources.data_folder import DataFolder
from sd_resources.models.fitted import FOLDER

wanted = sys.argv[1:] or ["probe", "ranker"]
if "probe" in wanted:
    np.savez(FOLDER / "probe.npz", **fit_probe())
if "ranker" in wanted:
    with TemporaryDirectory() as scratch:
        np.savez(FOLDER / "ranker.npz", **fit_ranker(DataFolder(scratch)))
