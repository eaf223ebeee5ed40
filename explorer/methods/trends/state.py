"""Keeps a watch beside its corpus, so that appended posts continue where the last ones ended."""

import hashlib
import os
import tempfile
import zipfile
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

_VERSION = 1  # raise it with any change to the method, so that kept watches start again
_MOST_KEPT = 8


def caught_up(corpus: Corpus, stream: Stream) -> Watch:
    """A watch that has seen the whole stream.

    It is stored as it was before the last cycle, to which posts may yet be added. If an earlier post was
    added or changed, the stored watch no longer fits, and history is replayed.
    """
    purpose = repr((_VERSION, RULES, stream.settings, corpus.trail, corpus.index.words.rules))
    name = hashlib.sha256(purpose.encode(errors="backslashreplace")).hexdigest()[:32]
    path = corpus.index.state_folder("trends") / f"{name}.npz"

    def digest(cycle: int) -> str:
        # Under one name for its data, a store only grows, so a row always stands for the same document.
        rows = stream.rows[: np.searchsorted(stream.cycles, cycle, "right")]
        return f"{corpus.index.stored.manifest.data} {hashlib.sha256(rows.data).hexdigest()}"

    watch = Watch(stream)
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as stored:
        if stored["clock"][0] < stream.cycles[-1] and stored["digest"] == digest(stored["clock"][0]):
            arrays = [(holder, field, stored[name]) for name, holder, field in _fields(watch)]
            for holder, field, array in arrays:
                setattr(holder, field, array)
            os.utime(path)
    *closed, last = watch.remaining()
    for done, cycle in enumerate(closed):
        report("Replaying history", done, len(closed))
        watch.advance(cycle)
    if closed:
        # A full disk or a read-only corpus only costs the time of replaying.
        with suppress(OSError):
            _store(
                path,
                {name: getattr(*place) for name, *place in _fields(watch)} | {"digest": digest(closed[-1])},
            )
    watch.advance(last)
    return watch


def _fields(part: Any, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """The name, holder and attribute of each array that the parts list in `KEPT`."""
    for field in part.KEPT:
        if hasattr(inner := vars(part).get(field), "KEPT"):
            yield from _fields(inner, f"{prefix}{field}.")
        else:
            yield prefix + field, part, field


def _store(path: Path, arrays: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix="draft-") as scratch:
        draft = Path(scratch) / path.name
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(path)
    for old in sorted(path.parent.glob("*.npz"), key=lambda kept: -kept.stat().st_mtime)[_MOST_KEPT:]:
        old.unlink()
