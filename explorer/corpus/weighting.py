"""Documents as vectors of weighted counts."""

from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import best

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def rarity(holders: np.ndarray, total: int) -> np.ndarray:
    """Inverse document frequency, kept above 0 for what every document holds."""
    return np.log((total + 1) / np.maximum(holders, 1))


def unit_vectors(
    counts: "csr_array", weights: np.ndarray, *, damped: np.ndarray | None = None
) -> "csr_array":
    """Rows of log(1 + count) times each column's weight, scaled to length 1. `damped` replaces the logarithms."""
    from scipy.sparse import csr_array

    values = np.log1p(counts.data, dtype=np.float32) if damped is None else damped
    values = values * weights.astype(np.float32)[counts.indices]
    squares = csr_array((values**2, counts.indices, counts.indptr), counts.shape).sum(axis=1)
    values /= np.repeat(np.sqrt(np.maximum(squares, 1e-12)), np.diff(counts.indptr))
    vectors = csr_array((values, counts.indices.copy(), counts.indptr.copy()), counts.shape)
    vectors.eliminate_zeros()
    return vectors


def commonest(holders: np.ndarray, most: int, *, least: int) -> np.ndarray:
    """In ascending order, the `most` columns with the most holders, of those that have at `least` so many."""
    return np.sort(best(holders * (holders >= least), most))
