"""The errors that users are meant to read."""


class InputError(Exception):
    """The call or its input is wrong. The message is one line that names the cause and the way out."""


class ModelError(InputError):
    """A model is missing, gated or corrupt, so no photo can succeed."""


class PhotoError(Exception):
    """One photo cannot be used; the rest of the flight goes on."""
