"""Slow work says what it is doing here, without knowing who listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, int, int | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(stage: str, done: int = 0, total: int | None = None) -> None:
    """Say that `done` of the `total` steps of `stage` are finished."""
    if listener := _listener.get():
        listener(stage, done, total)


@contextmanager
def watching(listener: Listener) -> Iterator[None]:
    """Send this block's reports to `listener`, which may raise to cancel the work."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
