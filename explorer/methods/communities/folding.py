"""Folding correlated networks that tell the same story into one community.

On a dense graph many networks cover the same ground. Each match starts in the network that holds it most
often. Groups then come apart into their tightest parts, parts unite and single matches move, wherever that
raises the modularity of the ties.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from explorer.methods.communities.matrices import csr_parts, highest, incidence

ROUNDS = 3
SWEEPS = 30


def membership(labels: np.ndarray) -> csr_array:
    """A row per label and a column per item."""
    return incidence(labels, np.arange(len(labels)), (labels.max(initial=-1) + 1, len(labels)))


def fold(ties: csr_array, held: csr_array, *, resolution: float) -> np.ndarray:
    """A label per match, given how many components of each network (row of `held`) hold it."""
    if not held.shape[0]:
        return np.arange(ties.shape[0])
    strengths = ties.sum(axis=1, dtype=np.float64)
    # Plain modularity lets weakly tied matches gather cheaply into a grab-bag, so each takes up some room.
    room = (strengths + (strengths > 0) * strengths.sum() / max(np.count_nonzero(strengths), 1)) / 2
    room *= np.sqrt(resolution / max(room.sum(), 1e-12))
    labels = highest(csr_array(held.T))
    for _ in range(ROUNDS):
        parts = _moved(_inside(ties, labels), np.arange(len(labels)), room)
        labels = _moved(ties, _unite(ties, parts, room), room)
    # Whoever is left alone follows its strongest tie.
    inside = _inside(ties, labels)
    alone = np.flatnonzero((np.diff(inside.indptr) == 0) & (strengths > 0))
    following = incidence(alone, highest(ties[alone]), ties.shape)
    return connected_components(inside + following, directed=False)[1]


def _unite(ties: csr_array, labels: np.ndarray, room: np.ndarray) -> np.ndarray:
    while True:
        groups = membership(labels)
        united = _moved(groups @ ties @ groups.T, np.arange(groups.shape[0]), groups @ room)
        if united.max() + 1 == len(united):
            return labels
        labels = united[labels]


def _inside(ties: csr_array, labels: np.ndarray) -> csr_array:
    """Just the ties that stay within a group."""
    kept = ties.copy()
    kept.data[np.repeat(labels, np.diff(ties.indptr)) != labels[ties.indices]] = 0
    kept.eliminate_zeros()
    return kept


def _moved(ties: csr_array, labels: np.ndarray, room: np.ndarray) -> np.ndarray:
    ties, labels = csr_array(ties, dtype=np.float64), labels.astype(np.int64)
    _move(
        *csr_parts(ties),
        ties.data,
        room,
        labels,
        np.bincount(labels, room, len(labels)),
        np.zeros(len(labels)),
    )
    return np.unique(labels, return_inverse=True)[1]


@njit(cache=True, nogil=True)
def _move(
    starts: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    room: np.ndarray,
    labels: np.ndarray,
    totals: np.ndarray,
    pull: np.ndarray,
) -> None:
    """Move each node to the neighbouring group that it is tied to most beyond chance, until none moves.

    Chance ties two nodes by the product of their `room`.
    """
    for _ in range(SWEEPS):
        moves = 0
        for node in range(len(labels)):
            for edge in range(starts[node], starts[node + 1]):
                if ends[edge] != node:
                    pull[labels[ends[edge]]] += weights[edge]
            best = labels[node]
            totals[best] -= room[node]
            most = pull[best] - room[node] * totals[best] + 1e-9
            for other in ends[starts[node] : starts[node + 1]]:
                gain = pull[labels[other]] - room[node] * totals[labels[other]]
                if gain > max(most, 0.0):
                    best, most = labels[other], gain
            for other in ends[starts[node] : starts[node + 1]]:
                pull[labels[other]] = 0
            moves += best != labels[node]
            labels[node] = best
            totals[best] += room[node]
        if not moves:
            return
