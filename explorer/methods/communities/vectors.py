"""Documents as sparse vectors: how alike two are, and which are most alike."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from explorer.methods.communities.matrices import csr_parts

LEAST_LIKENESS = 0.02  # links still count between documents that share no word
NEIGHBOUR_STEPS = 100_000_000  # (document, document, shared feature) meetings for one query


def cosines(vectors: csr_array, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The dot product of each pair of rows; quickest when equal `firsts` are next to each other."""
    return _cosines(
        *csr_parts(vectors), vectors.data, vectors.shape[1], firsts.astype(np.int32), seconds.astype(np.int32)
    )


def most_alike(vectors: csr_array, keep: int) -> csr_array:
    """Each row's dot product with its `keep` nearest rows.

    Where a feature is too common to pair all its holders, each meets only those next to it in row order.
    Among equals a row takes those that follow it, round the end, so that the first rows are no hubs.
    """
    holders = csr_array(vectors.T)
    window = max(NEIGHBOUR_STEPS // (2 * max(vectors.nnz, 1)), keep)
    others, values = _most_alike(
        *csr_parts(vectors), vectors.data, *csr_parts(holders), holders.data, window, keep
    )
    rows, slots = values.nonzero()
    return csr_array((values[rows, slots], (rows, others[rows, slots])), shape=(len(others),) * 2)


@njit(cache=True, nogil=True)
def _cosines(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    width: int,
    firsts: np.ndarray,
    seconds: np.ndarray,
) -> np.ndarray:
    products, own, written = np.zeros(len(firsts), np.float32), np.zeros(width, np.float32), 0
    for pair in range(len(firsts)):
        if pair == 0 or firsts[pair] != written:
            for entry in range(starts[written], starts[written + 1]):
                own[columns[entry]] = 0
            written = firsts[pair]
            for entry in range(starts[written], starts[written + 1]):
                own[columns[entry]] = values[entry]
        product = np.float32(0)
        for entry in range(starts[seconds[pair]], starts[seconds[pair] + 1]):
            product += own[columns[entry]] * values[entry]
        products[pair] = product
    return products


@njit(cache=True, nogil=True)
def _most_alike(
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    holder_starts: np.ndarray,
    holders: np.ndarray,
    holder_values: np.ndarray,
    window: int,
    keep: int,
) -> tuple[np.ndarray, np.ndarray]:
    count = len(starts) - 1
    others, best = np.zeros((count, keep), np.int32), np.zeros((count, keep), np.float32)
    products, met = np.zeros(count, np.float32), np.empty(count, np.int32)
    own_place = holder_starts.copy()
    for row in range(count):
        meetings = 0
        for entry in range(starts[row], starts[row + 1]):
            feature = features[entry]
            first = max(holder_starts[feature], own_place[feature] - window)
            last = min(holder_starts[feature + 1], own_place[feature] + window + 1)
            own = own_place[feature]
            own_place[feature] += 1
            for step in range(own, own + last - first):
                place = step if step < last else step - last + first
                other = holders[place]
                if products[other] == 0:
                    met[meetings] = other
                    meetings += 1
                products[other] += values[entry] * holder_values[place]
        weakest = 0
        for other in met[:meetings]:
            if other != row and products[other] > best[row, weakest]:
                others[row, weakest], best[row, weakest] = other, products[other]
                for slot in range(keep):
                    if best[row, slot] < best[row, weakest]:
                        weakest = slot
            products[other] = 0
    return others, best
