"""The language model's readings, kept across appends so that it reads no window twice."""

import uuid
from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from explorer.corpus.index import Index
from explorer.text.reader import Component, read_windows


def read_once(index: Index, component: Component, windows: Sequence[Sequence[str]]) -> list[list[str]]:
    """As `read_windows`, asking the model only about windows that it has not read for this corpus."""
    path = index.state_folder("readings") / f"{component}.parquet"
    known: dict[str, str] = {}
    with suppress(OSError, pl.exceptions.PolarsError):
        known = dict(pl.read_parquet(path.read_bytes()).iter_rows())
    wanted = ["\n".join(window) for window in windows]
    if new := [window for window in dict.fromkeys(wanted) if window not in known]:
        labels = read_windows(index.language, component, [window.split("\n") for window in new])
        known |= zip(new, map("\n".join, labels), strict=True)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{uuid.uuid4().hex}")
            with draft.open("wb") as file:
                pl.DataFrame(
                    {"window": wanted, "labels": [known[window] for window in wanted]}
                ).write_parquet(file)
            draft.replace(path)
    return [known[window].split("\n") for window in wanted]
