"""Runs of numbers as a tree, for kernels that seek the longest known run at each place in a text."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numba import njit

Run = tuple[int, ...]


class Trie(NamedTuple):
    """A run starts at the node that has its first number."""

    edge_starts: np.ndarray
    edges: np.ndarray  # number and child, in the order of numbers within each node
    values: np.ndarray  # of the run that ends at each node


def trie_of(runs: Mapping[Run, int], roots: np.ndarray, passing: int) -> Trie:
    """The runs with their values. Where none ends, a first node has its value in `roots`, and others `passing`."""
    children: dict[tuple[int, int], int] = {}
    ends = []
    for run in runs:
        node = run[0]
        for number in run[1:]:
            node = children.setdefault((node, number), len(roots) + len(children))
        ends.append(node)
    values = np.append(roots, np.full(len(children), passing)).astype(np.int32)
    values[ends] = list(runs.values())
    edges = np.array(sorted((*edge, child) for edge, child in children.items()), np.int32).reshape(-1, 3)
    trie = Trie(np.searchsorted(edges[:, 0], np.arange(len(values) + 1)), edges[:, 1:].copy(), values)
    for array in trie:
        array.flags.writeable = False  # as mapped arrays are, or kernels would be compiled twice
    return trie


@njit(cache=True, nogil=True, inline="always")
def step(edge_starts: np.ndarray, edges: np.ndarray, node: int, number: int) -> int:
    """The node to which `number` leads, or -1."""
    low, high = edge_starts[node], edge_starts[node + 1]
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if edges[middle, 0] <= number else (low, middle)
    return edges[low, 1] if low < high and edges[low, 0] == number else -1
