"""Core and truss numbers: how deep in the cohesive part of a graph each node lies.

Both peel the graph level by level: take away whatever is no stronger than the level, and whatever that
weakens enough, then rise to the weakest of what is left. A core need not be connected.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from explorer.errors import InputError

MOST_TRUSS_STEPS = 2e10  # about two minutes


def core_numbers(adjacency: csr_array, *, weighted: bool = False) -> np.ndarray:
    """For each node, the largest k such that it lies in a subgraph where all have degree k or more.

    With `weighted`, a degree is the sum of whole-number edge weights (Batagelj and Zaveršnik 2002).
    """
    weights = adjacency.data.astype(np.int32, copy=False) if weighted else np.ones(adjacency.nnz, np.int32)
    return _peel_nodes(adjacency.indptr, adjacency.indices, weights)


def truss_numbers(adjacency: csr_array) -> np.ndarray:
    """For each node, the largest K such that one of its edges lies in a subgraph where every edge is in
    K - 2 triangles or more (Cohen 2008). Weights are ignored, and a node without edges has 0.
    """
    if (np.diff(adjacency.indptr).astype(np.float64) ** 2).sum() > MOST_TRUSS_STEPS:
        raise InputError("This text is too long for K-truss at this window. Narrow it, or use a k-core.")
    ordered = adjacency.sorted_indices()
    return _peel_edges(ordered.indptr, ordered.indices)


@njit(cache=True, nogil=True)
def _peel_nodes(starts: np.ndarray, neighbours: np.ndarray, weights: np.ndarray) -> np.ndarray:
    size = len(starts) - 1
    strength = np.zeros(size, np.int32)
    queue = np.zeros(size, np.int32)
    rest = np.zeros(size, np.int32)
    for node in range(size):
        rest[node] = node
        for arc in range(starts[node], starts[node + 1]):
            strength[node] += weights[arc]
    left, level, peeled, doomed = size, -1, 0, 0
    while peeled < size:
        kept, weakest = 0, 1 << 62
        for i in range(left):
            if strength[rest[i]] > level:
                weakest = min(weakest, strength[rest[i]])
                rest[kept] = rest[i]
                kept += 1
        left, level = kept, weakest
        for i in range(left):
            if strength[rest[i]] == level:
                queue[doomed] = rest[i]
                doomed += 1
        while peeled < doomed:
            node = queue[peeled]
            peeled += 1
            for arc in range(starts[node], starts[node + 1]):
                other = neighbours[arc]
                if strength[other] > level:
                    strength[other] = max(level, strength[other] - weights[arc])
                    if strength[other] == level:
                        queue[doomed] = other
                        doomed += 1
    return strength


@njit(cache=True, nogil=True)
def _peel_edges(starts: np.ndarray, neighbours: np.ndarray) -> np.ndarray:
    size, count = len(starts) - 1, len(neighbours) // 2
    arc_edges = np.zeros(len(neighbours), np.int32)
    lows, highs = np.zeros(count, np.int32), np.zeros(count, np.int32)
    filled = np.zeros(size, np.int32)
    edge = 0
    for node in range(size):
        for arc in range(starts[node] + filled[node], starts[node + 1]):
            other = neighbours[arc]
            arc_edges[arc] = arc_edges[starts[other] + filled[other]] = edge
            filled[other] += 1
            lows[edge], highs[edge] = node, other
            edge += 1

    gone = np.zeros(count, np.int32)
    sides = np.zeros(2 * size, np.int32)
    support = np.zeros(count, np.int32)
    rest = np.zeros(count, np.int32)
    for edge in range(count):
        rest[edge] = edge
        support[edge] = _sides(lows[edge], highs[edge], starts, neighbours, arc_edges, gone, sides) // 2

    numbers = np.zeros(size, np.int32)
    queue = np.zeros(count, np.int32)
    left, level, peeled, doomed = count, 0, 0, 0
    while peeled < count:
        kept = 0
        for i in range(left):
            if support[rest[i]] == level:
                queue[doomed] = rest[i]
                doomed += 1
            elif support[rest[i]] > level:
                rest[kept] = rest[i]
                kept += 1
        left = kept
        while peeled < doomed:
            edge = queue[peeled]
            peeled += 1
            gone[edge] = 1
            numbers[lows[edge]] = numbers[highs[edge]] = level + 2
            for i in range(_sides(lows[edge], highs[edge], starts, neighbours, arc_edges, gone, sides)):
                if support[sides[i]] > level:
                    support[sides[i]] -= 1
                    if support[sides[i]] == level:
                        queue[doomed] = sides[i]
                        doomed += 1
        level += 1
    return numbers


@njit(cache=True, nogil=True)
def _sides(
    one: int,
    other: int,
    starts: np.ndarray,
    neighbours: np.ndarray,
    arc_edges: np.ndarray,
    gone: np.ndarray,
    sides: np.ndarray,
) -> int:
    """Put the two other edges of each remaining triangle on an edge into `sides`, and count them."""
    a, b, found = starts[one], starts[other], 0
    a_end, b_end = starts[one + 1], starts[other + 1]
    while a < a_end and b < b_end:
        x, y = neighbours[a], neighbours[b]
        if x == y and gone[arc_edges[a]] + gone[arc_edges[b]] == 0:
            sides[found], sides[found + 1] = arc_edges[a], arc_edges[b]
            found += 2
        a += x <= y
        b += y <= x
    return found
