"""The one error that is meant for the user."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and, where it can, the cure."""
