"""The language model. It is slow, so it reads short windows of words and never whole texts.

It runs in a process of its own, which starts up on another core and takes its memory along when it is idle.
"""

import atexit
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from explorer.progress import report
from explorer.text import model_process
from explorer.text.languages import WITH_NAMES_MODEL
from explorer.text.models import model_folder

Component = Literal["ner", "tagger"]

IDLE_SECONDS = 30
WINDOWS_AT_ONCE = 4 * model_process.BATCH


class _Reader:
    def __init__(self) -> None:
        self._turn = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle = threading.Timer(IDLE_SECONDS, self.stop)

    @contextmanager
    def running(self) -> Iterator[subprocess.Popen[bytes]]:
        with self._turn:
            self._idle.cancel()
            if self._process is None or self._process.poll() is not None:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", model_process.__file__],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    # The matrices are too small for BLAS to share out.
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
                    start_new_session=True,  # Ctrl+C is for this process to answer
                )
            try:
                yield self._process
            except BaseException:
                self.stop()  # An answer may be half read.
                raise
            self._idle = threading.Timer(IDLE_SECONDS, self.stop)
            self._idle.daemon = True
            self._idle.start()

    def stop(self) -> None:
        with self._turn:
            if process := self._process:
                self._process = None
                process.kill()
                process.communicate()


_readers: dict[int, _Reader] = {}  # by process, since a fork must not talk into its parent's pipes


def _reader() -> _Reader:
    if os.getpid() not in _readers:
        atexit.register(_readers.setdefault(os.getpid(), _Reader()).stop)
    return _readers[os.getpid()]


def expect_reading(language: str) -> None:
    """Start the model's process now, so that it is ready when the windows are."""
    if language in WITH_NAMES_MODEL:
        with _reader().running():
            pass


def read_windows(language: str, component: Component, windows: Sequence[Sequence[str]]) -> list[list[str]]:
    """A label for each word: B-PERSON, I-PERSON or O for "ner", a universal word class for "tagger".

    Without a model for the job, every label is empty.
    """
    folder = model_folder(language) if windows else None
    if folder is None:
        return [[""] * len(window) for window in windows]
    labels: list[list[str]] = []
    for at in range(0, len(windows), WINDOWS_AT_ONCE):
        report("Reading names" if component == "ner" else "Reading word classes", at, len(windows))
        request = json.dumps([str(folder), component, list(map(list, windows[at : at + WINDOWS_AT_ONCE]))])
        with _reader().running() as process:
            assert process.stdin and process.stdout
            process.stdin.write(f"{request}\n".encode())
            process.stdin.flush()
            if not (answer := process.stdout.readline()):
                raise RuntimeError(f"The language model in {folder} stopped. The terminal says why.")
        labels += json.loads(answer)
    return labels
