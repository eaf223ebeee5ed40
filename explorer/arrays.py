"""Small array tools that the rest of the package shares."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

T = TypeVar("T")
CHUNK = 2**22  # elements that are widened to 64 bits at a time


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def offsets(lengths: np.ndarray) -> np.ndarray:
    """Where consecutive pieces of these lengths start, followed by where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners(starts: np.ndarray) -> np.ndarray:
    """For each element of consecutive pieces, the number of its piece."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def ranges(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """All of `range(start, end)` for each pair, one after the other."""
    lengths = ends - starts
    placed = offsets(lengths)
    return np.arange(placed[-1]) + np.repeat(starts - placed[:-1], lengths)


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the `count` highest positive scores, highest first; ties go to the earlier position."""
    found = np.flatnonzero(scores > 0)
    if 0 < count < len(found):
        found = found[scores[found] >= np.partition(scores[found], -count)[-count]]
    return found[np.argsort(-scores[found], kind="stable")][:count]


def find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The position of each wanted key in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def places_in_groups(groups: np.ndarray) -> np.ndarray:
    """For ascending group numbers, each item's place in its group."""
    return np.arange(len(groups)) - offsets(np.bincount(groups))[groups]


def top_of_each(groups: np.ndarray, most: int, *by: np.ndarray) -> np.ndarray:
    """The positions of each group's first few, sorted as `np.lexsort` sorts `by`."""
    order = np.lexsort((*by, groups))
    return order[places_in_groups(groups[order]) < most]


def row_cells(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells of some rows of a sparse matrix: for each, a position in `rows`, and its own position."""
    firsts, ends = starts[rows], starts[rows + 1]
    return np.repeat(np.arange(len(rows)), ends - firsts), ranges(firsts, ends)


def tally(values: np.ndarray, size: int) -> np.ndarray:
    """`np.bincount` without its 64-bit copy of all the values."""
    counts = np.zeros(size, np.int64)
    for at in range(0, len(values), CHUNK):
        counts += np.bincount(values[at : at + CHUNK], minlength=size)
    return counts


def tally_pairs(ones: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs of two arrays of 32-bit numbers, in ascending order, and how often each occurs."""
    keys, counts = joined(
        np.unique(ones[at : at + CHUNK].astype(np.int64) << 32 | others[at : at + CHUNK], return_counts=True)
        for at in range(0, len(ones) + 1, CHUNK)
    )
    keys, same = np.unique(keys, return_inverse=True)
    return keys >> 32, keys & 0xFFFFFFFF, np.bincount(same, counts).astype(np.int64)


def joined(parts: Iterable[tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    """The parts' first arrays end to end, then their second ones, and so on. No part is kept meanwhile."""
    columns: list[tuple[bytearray, np.dtype]] = []
    for part in parts:
        columns = columns or [(bytearray(), array.dtype) for array in part]
        for (content, _), array in zip(columns, part, strict=True):
            content += array.data
    return tuple(np.frombuffer(*column) for column in columns)


def on_all_cores(work: Callable[[int, int], T], cuts: list[int]) -> Iterator[T]:
    """`work(first, last)` between each cut and the next, in order. For kernels that release the GIL."""
    if len(cuts) == 2:
        yield work(*cuts)
        return
    with ThreadPoolExecutor(cores()) as pool:
        yield from pool.map(work, cuts[:-1], cuts[1:])


def in_parts(work: Callable[[int, int], T], size: int) -> list[T]:
    """`work(first, last)` over `range(size)` cut into one part per core."""
    return list(
        on_all_cores(work, np.linspace(0, size, (cores() if size > 1000 else 1) + 1, dtype=int).tolist())
    )
