"""The one error that is meant for the user, and the checks of options that raise it."""

from collections.abc import Collection
from numbers import Integral

NOTHING_SELECTED = "No document is selected. Widen the search, the dates or the sources."


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and, where it can, the cure."""


def check_choice(name: str, value: object, known: Collection[object]) -> None:
    if value not in known:
        raise InputError(f"Unknown {name} {value!r}. Choose one of: {', '.join(map(str, known))}.")


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"`{name}` must be a whole number from {least:,} to {most:,}, not {value!r}.")
