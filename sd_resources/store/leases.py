"""Leases: a file per process that is using the store, so that `gc` spares what it has written."""

import atexit
import json
import os
import socket
import time
from contextlib import suppress

import psutil
from upath import UPath

from sd_resources.digests import digest_of
from sd_resources.files import write_atomically
from sd_resources.store.entries import Store

# Whether a process on another machine has died cannot be seen from here.
FOREIGN_LEASE_SECONDS = 7 * 24 * 3600


def take_lease(store: Store) -> None:
    """Held until this process ends."""
    path = _own_lease(store)
    if not path.exists():
        write_atomically(path, json.dumps(_holder(os.getpid())).encode())
        atexit.register(_give_back, path)


def leases_of_others(store: Store) -> dict[UPath, float | None]:
    """When each was taken, by the store's clock; None if its process has ended."""
    store.root.fs.invalidate_cache()
    leases = {}
    for path in (store.root / "leases").glob("*.json"):
        with suppress(FileNotFoundError):
            if path.name != _own_lease(store).name:
                taken = path.stat().st_mtime
                leases[path] = taken if _is_held(path, taken) else None
    return leases


def _own_lease(store: Store) -> UPath:
    return store.root / f"leases/{digest_of(_holder(os.getpid()))}.json"


def _holder(pid: int) -> dict[str, object]:
    return {"host": socket.gethostname(), "pid": pid, "started": psutil.Process(pid).create_time()}


def _is_held(path: UPath, taken: float) -> bool:
    try:
        holder = json.loads(path.read_bytes())
        if holder["host"] != socket.gethostname():
            return time.time() - taken < FOREIGN_LEASE_SECONDS
        process = psutil.Process(holder["pid"])
        # A later process may have got the same number.
        return process.status() != psutil.STATUS_ZOMBIE and abs(process.create_time() - holder["started"]) < 60
    except (ValueError, KeyError, TypeError, psutil.NoSuchProcess):
        return False


def _give_back(path: UPath) -> None:
    # A lease that stays behind only makes gc more careful.
    with suppress(Exception):
        path.unlink()
