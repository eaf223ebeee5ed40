"""Keeps a watch beside its corpus, so that appended posts continue where the last ones ended."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from explorer.corpus.corpus import Corpus
from explorer.corpus.index import RULES
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.watch import Watch
from explorer.progress import report

_VERSION = 3  # raise it with any change to the method, so that kept watches start again
_MOST_KEPT = 8


def caught_up(corpus: Corpus, stream: Stream) -> Watch:
    """A watch that has seen the whole stream.

    It is stored as it was before the last cycle, to which posts may yet be added. If an earlier post was
    added or changed, the stored watch no longer fits, and history is replayed.
    """
    purpose = repr((_VERSION, RULES, stream.settings, corpus.trail, corpus.index.words.rules))
    name = hashlib.sha256(purpose.encode(errors="backslashreplace")).hexdigest()[:32]
    path = corpus.index.state_folder("trends") / f"{name}.arrays"

    def digest(cycle: int) -> str:
        # Under one name for its data, a store only grows, so a row always stands for the same document.
        rows = stream.rows[: np.searchsorted(stream.cycles, cycle, "right")]
        return f"{corpus.index.stored.manifest.data} {hashlib.sha256(rows.data).hexdigest()}"

    watch = Watch(stream)
    with suppress(OSError, ValueError, EOFError), path.open("rb") as file:
        done, stored_digest = np.load(file), np.load(file)
        if done < stream.cycles[-1] and stored_digest == digest(done):
            # All are read before any is set, so a damaged file leaves the watch fresh.
            for holder, field, array in [(*place, np.load(file)) for place in _fields(watch)]:
                setattr(holder, field, array)
            os.utime(path)
    *closed, last = watch.remaining()
    for done, cycle in enumerate(closed):
        report("Replaying history", done, len(closed))
        watch.advance(cycle)
    if closed:
        # A full disk or a read-only corpus only costs the time of replaying.
        with suppress(OSError):
            _store(path, [closed[-1], digest(closed[-1]), *(getattr(*place) for place in _fields(watch))])
    watch.advance(last)
    return watch


def _fields(part: Any) -> Iterator[tuple[Any, str]]:
    """The holder and attribute of each array that the parts list in `KEPT`."""
    for field in part.KEPT:
        if hasattr(inner := vars(part).get(field), "KEPT"):
            yield from _fields(inner)
        else:
            yield part, field


def _store(path: Path, arrays: list[Any]) -> None:
    """Write arrays one after the other in NumPy's format, which is twice as quick as a zip of them."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="draft-") as scratch:
        draft = Path(scratch) / path.name
        with draft.open("wb") as file:
            for array in arrays:
                np.save(file, array, allow_pickle=False)
        draft.replace(path)
    for old in sorted(path.parent.glob("*.arrays"), key=lambda kept: -kept.stat().st_mtime)[_MOST_KEPT:]:
        old.unlink()
