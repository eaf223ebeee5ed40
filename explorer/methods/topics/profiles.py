"""What documents read like: their strongest terms by TF-IDF, hashed into a short vector of unit length."""

import numpy as np
from numba import njit

from explorer.arrays import in_parts
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.text.hashing import hash_texts

PROFILE_TERMS = 32
WIDTH = 1_024
COMMON = 0.8  # how much of the selection's mean is taken off, so that what all share makes nothing alike


class Profiles:
    """The profiles of a selection's documents, less most of their mean."""

    def __init__(self, index: Index, rows: np.ndarray) -> None:
        values = index.cached("profiles", lambda: _build(index))
        self._cells, self._weights = values["cells"], values["weights"]
        self._common = (COMMON / max(len(rows), 1) * _total(rows, self._cells, self._weights)).astype(
            np.float32
        )
        # A one-line remark among speeches is not a whole document's worth.
        lengths = np.diff(index.term_parts["indptr"])
        self.bulk = np.minimum(2 * lengths * len(rows) / max(lengths[rows].sum(), 1), 1)
        # Each document's squared length, once the common part is off.
        self._squares = np.ones(index.size, np.float32)
        self._squares[rows] += self._common @ self._common - 2 * _products(
            rows, self._common, self._cells, self._weights
        )

    def cosines(self, rows: np.ndarray, centre: np.ndarray) -> np.ndarray:
        return _products(rows, centre, self._cells, self._weights) - centre @ self._common

    def centres(self, rows: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each group's mean at unit length, and each of its documents' cosine with the mean of the others."""
        return _centres(rows, starts, self._cells, self._weights, self._common, self._squares)


def _build(index: Index) -> Values:
    parts = index.term_parts
    spread = index.term_spread
    rarity = np.log(1 + index.size / np.maximum(spread, 1)) * (spread >= min(5, 2 + index.size // 1000))
    terms, weights = strongest(parts["indptr"], parts["indices"], parts["data"], rarity, PROFILE_TERMS)
    hashes = np.append(hash_texts(index.stems) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40), np.uint64(0))
    weights /= np.linalg.norm(weights, axis=1, keepdims=True).clip(1e-9)
    weights *= np.where(hashes % 2, 1, -1).astype(np.int8)[terms]
    return {"cells": (hashes // 2 % WIDTH).astype(np.uint16)[terms], "weights": weights}


def strongest(
    starts: np.ndarray, columns: np.ndarray, counts: np.ndarray, rarity: np.ndarray, width: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of a sparse matrix of counts, the columns and scores of its highest TF-IDF."""
    starts = starts.astype(np.int64)
    found, scores = (
        np.zeros((len(starts) - 1, width), np.int32),
        np.zeros((len(starts) - 1, width), np.float32),
    )
    in_parts(
        lambda a, b: _strongest(starts[a : b + 1], columns, counts, rarity, found[a:b], scores[a:b]),
        len(found),
    )
    return found, scores


@njit(cache=True, nogil=True)
def _strongest(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    rarity: np.ndarray,
    found: np.ndarray,
    scores: np.ndarray,
) -> None:
    for row in range(len(found)):
        for at in range(starts[row], starts[row + 1]):
            score, place = np.float32(counts[at] * rarity[columns[at]]), found.shape[1] - 1
            if score > scores[row, place]:
                while place and scores[row, place - 1] < score:
                    found[row, place], scores[row, place] = found[row, place - 1], scores[row, place - 1]
                    place -= 1
                found[row, place], scores[row, place] = columns[at], score


@njit(cache=True, nogil=True)
def _total(rows: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    total = np.zeros(WIDTH, np.float32)
    for row in rows:
        for place in range(PROFILE_TERMS):
            total[cells[row, place]] += weights[row, place]
    return total


@njit(cache=True, nogil=True)
def _products(rows: np.ndarray, vector: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> np.ndarray:
    products = np.empty(len(rows), np.float32)
    for at in range(len(rows)):
        product = np.float32(0)
        for place in range(PROFILE_TERMS):
            product += vector[cells[rows[at], place]] * weights[rows[at], place]
        products[at] = product
    return products


@njit(cache=True, nogil=True, fastmath=True)
def _centres(
    rows: np.ndarray,
    starts: np.ndarray,
    cells: np.ndarray,
    weights: np.ndarray,
    common: np.ndarray,
    squares: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    centres, cosines = np.empty((len(starts) - 1, WIDTH), np.float32), np.empty(len(rows), np.float32)
    for group in range(len(centres)):
        own = rows[starts[group] : starts[group + 1]]
        total = _total(own, cells, weights)
        square = shared = np.float32(1e-9)
        for cell in range(WIDTH):
            total[cell] -= np.float32(len(own)) * common[cell]
            square += total[cell] * total[cell]
            shared += total[cell] * common[cell]
        products = _products(own, total, cells, weights)
        for at in range(len(own)):
            product, itself = products[at] - shared, squares[own[at]]
            cosines[starts[group] + at] = max(product - itself, 0) / np.sqrt(
                max(square - 2 * product + itself, 0.01)
            )
        for cell in range(WIDTH):
            centres[group, cell] = total[cell] / np.sqrt(square)
    return centres, cosines
