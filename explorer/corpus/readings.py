"""The language model's readings, kept across appends so that it reads no window twice."""

import io
import zlib
from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from explorer.corpus.index import Index
from explorer.errors import InputError
from explorer.saving import write_whole
from explorer.text.reader import Component, read_windows


def read_once(index: Index, component: Component, windows: Sequence[Sequence[str]]) -> list[list[str]]:
    """As `read_windows`, asking the model only about windows that it has not read for this corpus."""
    path = index.state_folder("readings") / f"{component}-{zlib.crc32(index.model.encode())}.parquet"
    known: dict[str, str] = {}
    with suppress(OSError, pl.exceptions.PolarsError):
        known = dict(pl.read_parquet(path.read_bytes()).iter_rows())
    wanted = ["\n".join(window) for window in windows]
    if new := [window for window in dict.fromkeys(wanted) if window not in known]:
        labels = read_windows(index.language, component, [window.split("\n") for window in new])
        known |= zip(new, map("\n".join, labels), strict=True)
        file = io.BytesIO()
        pl.DataFrame({"window": wanted, "labels": [known[window] for window in wanted]}).write_parquet(file)
        with suppress(InputError):
            write_whole(path, file.getvalue())
    return [known[window].split("\n") for window in wanted]
