"""Copies of an article: documents that share most of their word triples, such as one wire story in two outlets."""

import numpy as np
from numba import njit

from explorer.text.hashing import mix, number_keys
from explorer.text.shard import NO_SHINGLE, SKETCH_SIZE

AGREEMENT = 0.8  # share of two sketches that must be equal
_BAND = 4


def find_originals(sketches: np.ndarray) -> np.ndarray:
    """For each document, the first row among its copies."""
    cells = sketches.reshape(-1, SKETCH_SIZE)
    parents = np.arange(len(cells), dtype=np.int32)
    # Copies nearly always agree on some whole band; the last band, all cells, serves very short texts.
    for first, last in [*((at, at + _BAND) for at in range(0, SKETCH_SIZE, _BAND)), (0, SKETCH_SIZE)]:
        buckets, leaders = number_keys(_band_keys(cells, first, last))
        _join(cells, leaders[buckets], parents)
    while not np.array_equal(parents, parents[parents]):
        parents = parents[parents]
    return parents


def whole_keys(sketches: np.ndarray) -> np.ndarray:
    """A hash of each document's sketch."""
    return _band_keys(sketches.reshape(-1, SKETCH_SIZE), 0, SKETCH_SIZE)


@njit(cache=True, nogil=True)
def _band_keys(cells: np.ndarray, first: int, last: int) -> np.ndarray:
    keys = np.zeros(len(cells), np.uint64)
    for row in range(len(cells)):
        for cell in range(first, last):
            keys[row] = mix(keys[row], np.uint64(cells[row, cell] + 1))
    return keys


@njit(cache=True, nogil=True)
def _join(cells: np.ndarray, leaders: np.ndarray, parents: np.ndarray) -> None:
    for row in range(len(cells)):
        other = leaders[row]
        if other == row:
            continue
        used = equal = 0
        for cell in range(SKETCH_SIZE):
            if cells[row, cell] != NO_SHINGLE or cells[other, cell] != NO_SHINGLE:
                used += 1
                equal += cells[row, cell] == cells[other, cell]
        # A sketch with unused cells is of a sentence or two, where one changed word is another message.
        if used and equal >= (AGREEMENT * used if used > AGREEMENT * SKETCH_SIZE else used):
            root = row
            while parents[root] != root:
                root = parents[root]
            while parents[other] != other:
                other = parents[other]
            parents[max(root, other)] = min(root, other)
