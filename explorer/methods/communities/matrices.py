"""Sparse matrices and growing arrays, as this package's kernels take them."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """A matrix with 1 at each of the given places, however often it is given."""
    marks = csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)
    return marks.astype(np.float32)


def csr_parts(matrix: csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Row starts and columns, always of one type, so that each kernel is compiled once."""
    parts = (
        matrix.indptr.astype(np.int32, copy=False).view(),
        matrix.indices.astype(np.int32, copy=False).view(),
    )
    for part in parts:
        part.flags.writeable = False
    return parts


@njit(cache=True, nogil=True)
def grown(array: np.ndarray, size: int) -> np.ndarray:
    if size <= len(array):
        return array
    return np.concatenate((array, np.empty(size, array.dtype)))


def entries(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    matrix.sum_duplicates()
    return matrix[rows, columns] if len(rows) else np.empty(0)
