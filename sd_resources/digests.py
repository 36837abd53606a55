"""Content hashes of settings, records and arrays."""

import hashlib
import json
from typing import Any

import numpy as np
from pydantic import BaseModel


def digest_of(*parts: Any) -> str:
    """A hash of JSON values, which may hold arrays and settings."""
    return _hash(json.dumps(parts, sort_keys=True, default=_as_json).encode())


def _as_json(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, _hash(value.tobytes())]
    raise TypeError(f"cannot hash a {type(value).__name__}")


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
