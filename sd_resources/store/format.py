"""The store's format version, which is checked before anything is written."""

import json

from upath import UPath

from sd_resources.errors import InputError
from sd_resources.files import write_atomically

FORMAT_VERSION = 1
FORMAT_FILE = "towerseg-store.json"


def check_format(root: UPath) -> bool:
    """Whether there is a store at `root`. Only reads."""
    try:
        version = json.loads((root / FORMAT_FILE).read_bytes())["format_version"]
    except FileNotFoundError:
        return False
    except (ValueError, KeyError, TypeError):
        version = "unknown"
    except Exception as error:  # S3's errors share no base with the disk's
        raise InputError(f"The store {root} cannot be read: {error}") from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"The store {root} has format version {version}; this towerseg reads {FORMAT_VERSION}. "
            "Upgrade towerseg, or use another data folder."
        )
    return True


def create_if_absent(root: UPath) -> None:
    if not check_format(root):
        try:
            write_atomically(root / FORMAT_FILE, json.dumps({"format_version": FORMAT_VERSION}).encode())
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(f"The store {root} cannot be made: {error}") from error


def require_on_worker(root: UPath) -> None:
    """A worker that does not share the disk would fill a store of its own, which no run reads."""
    if not check_format(root):
        raise InputError(f"A Dask worker cannot see the store {root}. Put it on shared storage, at one path for all.")
