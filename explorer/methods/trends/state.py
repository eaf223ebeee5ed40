"""Keeps a watch beside its corpus: what it saw, for all visitors, and where it stood, for appended posts."""

import hashlib
import io
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.index import RULES
from explorer.errors import InputError
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.watch import Watch
from explorer.saving import write_whole

_MOST_KEPT = 8


def caught_up(corpus: Corpus, stream: Stream) -> Watch:
    """A watch that has seen the whole stream. It holds only what results read, mapped from disk."""

    def build() -> Values:
        worker = _advanced(corpus, stream)
        return {name: attrgetter(name)(worker) for name in _arrays(worker, Watch.SHOWN)}

    watch = Watch(stream)
    _restore(watch, corpus.index.cached(f"trends {stream.selection} {stream.settings}", build))
    return watch


def _advanced(corpus: Corpus, stream: Stream) -> Watch:
    """Continue from the stored watch, and store it as it is before the last cycle, which may yet grow.

    If an earlier post was added or changed, the stored watch no longer fits, and history is replayed.
    """
    index = corpus.index
    purpose = repr((RULES, index.model, stream.settings, corpus.trail, index.words.rules))
    name = hashlib.sha256(purpose.encode(errors="backslashreplace")).hexdigest()[:32]
    path = index.state_folder("trends") / f"{name}.arrays"

    def digest(cycle: int) -> str:
        # Under one name for its data, a store only grows, so a row always stands for the same document.
        rows = stream.rows[: np.searchsorted(stream.cycles, cycle, "right")]
        return f"{index.stored.manifest.data} {hashlib.sha256(rows.data).hexdigest()}"

    watch = Watch(stream)
    names = list(_arrays(watch, Watch.KEPT))
    with suppress(OSError, ValueError, EOFError), path.open("rb") as file:
        done, stored_digest = np.load(file), np.load(file)
        if done < stream.cycles[-1] and stored_digest == digest(done):
            # All are read before any is set, so a damaged file leaves the watch fresh.
            _restore(watch, {name: np.load(file) for name in names})
            os.utime(path)
    *closed, last = watch.remaining()
    with ThreadPoolExecutor(1) as pool:
        if closed:
            watch.work_through(closed)
            pool.submit(_store, path, _packed([closed[-1], digest(closed[-1]), *attrgetter(*names)(watch)]))
        watch.work_through([last])
    return watch


def _arrays(part: Any, fields: Sequence[str]) -> Iterator[str]:
    """The dotted name of each array under these fields. A part lists its own in `KEPT`."""
    for field in fields:
        inner = attrgetter(field)(part)
        if hasattr(inner, "KEPT"):
            yield from (f"{field}.{name}" for name in _arrays(inner, inner.KEPT))
        else:
            yield field


def _restore(watch: Watch, arrays: Values) -> None:
    for name, array in arrays.items():
        holder, _, field = name.rpartition(".")
        setattr(attrgetter(holder)(watch) if holder else watch, field, array)


def _packed(arrays: list[Any]) -> bytes:
    """Arrays one after the other in NumPy's format, which is twice as quick as a zip of them."""
    content = io.BytesIO()
    for array in arrays:
        np.save(content, array, allow_pickle=False)
    return content.getvalue()


def _store(path: Path, content: bytes) -> None:
    # A full disk or a read-only corpus only costs the time of replaying.
    with suppress(OSError, InputError):
        write_whole(path, content)
        for old in sorted(path.parent.glob("*.arrays"), key=lambda kept: -kept.stat().st_mtime)[_MOST_KEPT:]:
            old.unlink()
