"""Arrays and tables computed from a corpus, kept beside it and shared by all who open it. Any may be deleted."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from explorer.corpus.mapping import let_go, map_table, plain

SMALLEST_LIMIT = 1_000_000_000  # bytes

Values = dict[str, Any]  # NumPy arrays and polars tables


def remembered(folder: Path, key: str, build: Callable[[], Values], limit: int) -> Values:
    """What `build` gives, read from `folder` if it was built before under this key.

    The entries used longest ago go when all of them pass `limit` bytes.
    """
    entry = folder / hashlib.sha256(key.encode(errors="backslashreplace")).hexdigest()[:32]
    with suppress(OSError, ValueError, EOFError):
        return _read(entry)
    with _turn(entry):
        with suppress(OSError, ValueError, EOFError):
            return _read(entry)
        values = build()
        # A full disk or a read-only corpus only costs the time of building again.
        with suppress(OSError, ValueError, EOFError):
            _write(entry, values)
            values = _read(entry)
            # Measuring all entries is slow, so small ones ask for it only now and then.
            if entry.name.startswith("0") or _size(entry) > SMALLEST_LIMIT // 1000:
                _evict(folder, max(limit, SMALLEST_LIMIT))
                let_go()
    return values


@contextmanager
def _turn(entry: Path) -> Iterator[None]:
    """Wait for any thread or visitor that is building the same entry."""
    from filelock import FileLock

    lock = FileLock(entry.with_suffix(".lock"))
    with suppress(OSError):
        entry.parent.mkdir(exist_ok=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
        with suppress(OSError):
            Path(lock.lock_file).unlink()


def _read(entry: Path) -> Values:
    values: Values = {}
    for name in (entry / "contents").read_text().splitlines():
        path = entry / name
        if path.suffix == ".npy":
            values[path.stem] = plain(np.load(path, mmap_mode="r"))
        else:
            values[path.stem] = pl.from_arrow(map_table(path))
    with suppress(OSError):
        os.utime(entry)
    return values


def _write(entry: Path, values: Values) -> None:
    entry.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(
        dir=entry.parent, prefix="draft-", ignore_cleanup_errors=True
    ) as scratch:
        draft = Path(scratch) / "entry"
        draft.mkdir()
        names = [name + (".arrow" if isinstance(values[name], pl.DataFrame) else ".npy") for name in values]
        for name, value in zip(names, values.values(), strict=True):
            with (draft / name).open("wb") as file:
                if isinstance(value, pl.DataFrame):
                    value.write_ipc(file, compat_level=pl.CompatLevel.newest())
                else:
                    np.save(file, value, allow_pickle=False)
        (draft / "contents").write_text("\n".join(names))
        shutil.rmtree(entry, ignore_errors=True)
        draft.rename(entry)


def _evict(folder: Path, limit: int) -> None:
    used = 0
    for entry in sorted(folder.glob("[0-9a-f]" * 32), key=lambda entry: -entry.stat().st_mtime):
        if used > limit:
            shutil.rmtree(entry, ignore_errors=True)
        else:
            used += _size(entry)


def _size(entry: Path) -> int:
    return sum(path.stat().st_size for path in entry.iterdir())
