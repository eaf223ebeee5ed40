"""Small array tools that the rest of the package shares."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

T = TypeVar("T")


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


def in_parts(work: Callable[[int, int], T], size: int) -> list[T]:
    """`work(first, last)` over `range(size)` cut into one part per core. For kernels that release the GIL."""
    cuts = np.linspace(0, size, (cores() if size > 1000 else 1) + 1).astype(int).tolist()
    if len(cuts) == 2:
        return [work(0, size)]
    with ThreadPoolExecutor(len(cuts) - 1) as pool:
        return list(pool.map(work, cuts[:-1], cuts[1:]))
