"""Slow work, done beside the page so that the page stays alive."""

import asyncio
import ctypes
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import event

# numba walks through `builtins` when the first kernel is declared, and IPython changes them around each cell.
# So that must happen here, before any thread starts.
import explorer.text.hashing  # noqa: F401
from explorer import progress
from explorer.views.part import explain

T = TypeVar("T")
REPORT_INTERVAL = 0.2
COMPILING = "Preparing Explorer for this machine, on first use only"


class _Replaced(BaseException):
    """Ends work whose answer nobody wants any more."""


class _Compiling(event.Listener):
    """Explains the one long wait that has nothing to do with the documents."""

    def __init__(self, say: Callable[[], object]) -> None:
        self._say = say

    def on_start(self, _: event.Event) -> None:
        self._say()

    def on_end(self, _: event.Event) -> None:
        pass


def _give_memory_back() -> None:
    """Every visitor has a process, which would keep the pages that it has read and the heap that it has freed."""
    from explorer.corpus.mapping import let_go

    let_go()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


class Job:
    """Does one piece of work at a time; a newer request replaces the one under way.

    Only the work runs on another thread. `then` and the listeners run where widgets are safe to change.
    Outside a kernel, with no event loop to come back to, it all happens at once.
    """

    def __init__(
        self,
        *,
        on_error: Callable[[str], object],
        on_progress: progress.Listener = lambda *_: None,
        on_end: Callable[[], object] = lambda: None,
    ) -> None:
        self._on_progress, self._on_error, self._on_end = on_progress, on_error, on_end
        self._turn = threading.Lock()
        self._latest = object()
        self.running = False

    def cancel(self) -> None:
        self._latest, self.running = object(), False

    def _end(self) -> None:
        self.running = False
        self._on_end()

    def start(self, work: Callable[[], T], then: Callable[[T], object]) -> None:
        request = self._latest = object()
        self.running = True
        reported, last_stage = time.monotonic(), ""
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            loop = None

        def on_page(action: Callable[..., object], *arguments: Any) -> None:
            def if_wanted() -> None:
                if self._latest is request:
                    action(*arguments)

            loop.call_soon_threadsafe(if_wanted) if loop else if_wanted()

        def listen(stage: str, done: int, total: int | None) -> None:
            nonlocal reported, last_stage
            if self._latest is not request:
                raise _Replaced
            if stage != last_stage or time.monotonic() - reported > REPORT_INTERVAL:
                reported, last_stage = time.monotonic(), stage
                on_page(self._on_progress, stage, done, total)

        def say_compiling() -> None:
            nonlocal last_stage
            if last_stage != COMPILING:
                last_stage = COMPILING
                # Any thread may compile, even as this work ends.
                on_page(lambda: self.running and self._on_progress(COMPILING, 0, None))

        compiling = _Compiling(say_compiling)

        def finish(answer: T) -> None:
            try:
                then(answer)
            except Exception as error:
                self._on_error(explain(error))

        def run() -> None:
            with self._turn:
                if self._latest is not request:
                    return
                try:
                    with progress.watching(listen), event.install_listener("numba:compile", compiling):
                        ending: tuple[Any, Any] = (finish, work())
                except _Replaced:
                    return
                except Exception as error:
                    ending = (self._on_error, explain(error))
            on_page(*ending)
            on_page(self._end)
            if loop:
                loop.call_soon_threadsafe(_give_memory_back)

        threading.Thread(target=run, daemon=True).start() if loop else run()
