"""Gamma-bounded keyword-matched subgraphs: sets of matches, pairwise near, that hold every keyword."""

from itertools import pairwise

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from explorer.arrays import owners
from explorer.methods.communities.matrices import incidence
from explorer.methods.communities.reach import Reach


def components(reach: Reach, holds: np.ndarray, starts: np.ndarray, candidates: np.ndarray) -> csr_array:
    """The distinct matched sets grown around each match, largest first, as rows over the matches.

    `holds[match, keyword]` says who holds what. Match i tries `candidates[starts[i]:starts[i + 1]]` in order:
    first to cover the keywords it lacks, then to take in each one that is near all those taken so far.
    """
    keywords = holds @ (1 << np.arange(holds.shape[1]))
    everything = (1 << holds.shape[1]) - 1
    bounds, members = np.zeros(len(holds) + 1, np.int64), np.empty(len(holds) + len(candidates), np.int32)
    scratch = np.empty((64, reach.near.shape[1]), np.uint64), np.empty(64, np.int64), np.empty(64, np.int64)
    _grow(
        reach.near,
        keywords,
        everything,
        starts.astype(np.int64),
        candidates.astype(np.int32),
        scratch,
        bounds,
        members,
    )
    # Big-endian bytes sort as the ids do.
    written = (
        incidence(owners(bounds), members[: bounds[-1]], (len(holds),) * 2).indices.astype(">i4").tobytes()
    )
    distinct = {written[first:last] for first, last in pairwise((4 * bounds).tolist()) if last > first}
    ordered = sorted(distinct, key=lambda group: (-len(group), group))
    rows = np.repeat(np.arange(len(ordered)), [len(group) // 4 for group in ordered])
    columns = np.frombuffer(b"".join(ordered), ">i4").astype(np.int32)
    return incidence(rows, columns, (len(ordered), len(holds)))


def nearest_first(reach: Reach) -> tuple[np.ndarray, np.ndarray]:
    """Each match's candidates in the order of hops, then of id."""
    size = len(reach.matches)
    keys = (reach.origins.astype(np.int64) * (reach.gamma + 1) + reach.hops) * size + reach.others
    return reach.starts, np.sort(keys) % size


@njit(cache=True, nogil=True)
def _has(bits: np.ndarray, match: int) -> bool:
    return bool(bits[match >> 6] >> np.uint64(match & 63) & np.uint64(1))


@njit(cache=True, nogil=True)
def _cover(
    near: np.ndarray,
    keywords: np.ndarray,
    lacking: int,
    listed: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    taken: np.ndarray,
) -> int:
    """Add holders of the `lacking` keywords to `taken[:1]`, backtracking. Returns how many are taken, or 0.

    `scratch[0][n]` is left as the matches near all of `taken[:n + 1]`.
    """
    allowed, missing, tried = scratch
    level, missing[0], tried[0] = 0, lacking, 0
    while level >= 0 and missing[level]:
        wanted = missing[level] & -missing[level]
        if tried[level] == len(listed):
            level -= 1
            continue
        match = listed[tried[level]]
        tried[level] += 1
        if keywords[match] & wanted and _has(allowed[level], match):
            level += 1
            taken[level], missing[level], tried[level] = match, missing[level - 1] & ~keywords[match], 0
            for word in range(near.shape[1]):
                allowed[level, word] = allowed[level - 1, word] & near[match, word]
            available = 0
            for other in listed:
                if _has(allowed[level], other):
                    available |= keywords[other]
            if missing[level] & ~available:
                level -= 1
    return level + 1


@njit(cache=True, nogil=True)
def _grow(
    near: np.ndarray,
    keywords: np.ndarray,
    everything: int,
    starts: np.ndarray,
    candidates: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, np.ndarray],
    bounds: np.ndarray,
    members: np.ndarray,
) -> None:
    allowed, total = scratch[0], 0
    for anchor in range(len(keywords)):
        listed = candidates[starts[anchor] : starts[anchor + 1]]
        members[total] = anchor
        for word in range(near.shape[1]):
            allowed[0, word] = near[anchor, word]
        taken = _cover(near, keywords, everything & ~keywords[anchor], listed, scratch, members[total:])
        if taken:
            total += taken
            free = allowed[taken - 1]
            for match in listed:
                if _has(free, match):
                    members[total] = match
                    total += 1
                    for word in range(len(free)):
                        free[word] &= near[match, word]
        bounds[anchor + 1] = total
