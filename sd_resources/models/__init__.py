"""One protocol per role, one file per model, and the device and precision once."""

import os

# Read by torch when it starts. Huge pages spare the kernel a fault for every 4 kB of every large tensor.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
