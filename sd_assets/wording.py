"""Words for the terminal."""

from sd_resources.errors import InputError, PhotoError


def describe(error: BaseException) -> str:
    """Our own errors, and the system's, explain themselves; any other needs its type."""
    text = " ".join(str(error).splitlines())
    return text if isinstance(error, InputError | PhotoError | OSError) else f"{type(error).__name__}: {text}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
