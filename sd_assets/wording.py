"""Errors in one line."""

from sd_resources.errors import InputError, PhotoError


def describe(error: BaseException) -> str:
    """Our own errors, and the system's, explain themselves; any other needs its type."""
    text = " ".join(str(error).splitlines())
    return text if isinstance(error, InputError | PhotoError | OSError) else f"{type(error).__name__}: {text}"
