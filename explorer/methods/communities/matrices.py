"""Small tools for sparse matrices."""

import numpy as np
from scipy.sparse import csr_array

from explorer.arrays import offsets, owners, places_in_groups


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """A matrix with 1 at each of the given places, however often it is given."""
    marks = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=shape)
    marks.data[:] = 1
    return marks


def csr_parts(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Row starts and columns, always of one type, so that each kernel is compiled once."""
    parts = (
        matrix.indptr.astype(np.int32, copy=False).view(),
        matrix.indices.astype(np.int32, copy=False).view(),
    )
    for part in parts:
        part.flags.writeable = False
    return parts


def entries(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The values at these places. Unsorted rows are searched from end to end for each."""
    return matrix[rows, columns] if len(rows) else np.empty(0)


def strongest(
    starts: np.ndarray, values: np.ndarray, keep: int, *, ties: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The `keep` highest of each run of positive `values`, best first: the runs' new starts, and the positions.

    Equal values go by `ties`, or else by position.
    """
    runs, sizes = owners(starts).astype(np.int64), np.minimum(np.diff(starts), keep)
    # The bits of a positive float sort as it does, so one integer key orders runs and values at once.
    keys = (runs << 32) - values.astype(np.float32).view(np.int32)
    found = np.flatnonzero(keys <= np.sort(keys)[(starts[:-1] + sizes - 1)[runs]])
    found = found[np.lexsort((found if ties is None else ties[found], keys[found]))]
    return offsets(sizes), found[places_in_groups(runs[found]) < keep]


def highest(matrix: csr_array) -> np.ndarray:
    """The first column of each row's highest value, or 0. SciPy's `argmax` loops in Python."""
    starts, kept = strongest(matrix.indptr, matrix.data, 1, ties=matrix.indices)
    columns = np.zeros(matrix.shape[0], np.int64)
    columns[owners(starts)] = matrix.indices[kept]
    return columns
