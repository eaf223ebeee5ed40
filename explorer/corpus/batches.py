"""Work on any rows of a corpus, in bounded memory and on all cores."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from explorer.arrays import offsets, on_all_cores
from explorer.corpus.index import Index
from explorer.corpus.mapping import let_go
from explorer.progress import report

BATCH_TOKENS = 2**20
HELD_TOKENS = 2**27  # read before their pages are let go

T = TypeVar("T")


def in_batches(
    index: Index,
    rows: np.ndarray,
    work: Callable[[np.ndarray], T],
    *,
    stage: str = "",
    tokens: int = BATCH_TOKENS,
) -> Iterator[T]:
    """`work` on consecutive parts of `rows` of about so many `tokens`, in order. There is always one part."""
    rows = rows.astype(np.int64)
    starts = offsets(index.lengths(rows))[:-1]
    cuts = [0, *(np.flatnonzero(np.diff(starts // tokens)) + 1).tolist(), len(rows)]
    for done, found in enumerate(on_all_cores(lambda first, last: work(rows[first:last]), cuts), 1):
        if done % (HELD_TOKENS // tokens) == 0:
            let_go()
        if stage:
            report(stage, cuts[done], len(rows))
        yield found
