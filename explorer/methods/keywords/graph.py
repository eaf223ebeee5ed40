"""The graph of words: a node for each distinct word, linked to the words that stand near it.

Many documents make one graph in which no edge joins two of them, so every later step handles a whole
batch at once and a single text is only the smallest batch.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.sparse import csr_array


@dataclass(frozen=True)
class WordGraph:
    """Nodes are numbered by first appearance, so those of one document are consecutive."""

    adjacency: csr_array  # symmetric; how often two words share a window
    terms: np.ndarray  # per node
    documents: np.ndarray  # per node
    firsts: np.ndarray  # per node, its first word
    word_nodes: np.ndarray  # per word of the input


def word_graph(terms: np.ndarray, documents: np.ndarray, *, window: int) -> WordGraph:
    """Link every two different terms of a document that are fewer than `window` places apart.

    `terms` are non-negative ids in text order; `documents` is ascending and gives the document of each.
    """
    terms, documents = terms.astype(np.int32), documents.astype(np.int32)
    word_nodes, firsts, following = _number_nodes(terms, documents, int(terms.max(initial=0)) + 1)
    size = len(firsts)
    reach = min(window - 1, len(terms))
    sizes = np.bincount(documents[firsts])
    most_arcs = int(np.minimum(2 * reach * np.bincount(documents), sizes * sizes).sum())
    arcs = _link(word_nodes, documents, firsts, following, reach, most_arcs)
    return WordGraph(
        csr_array(arcs, shape=(size, size)), terms[firsts], documents[firsts], firsts, word_nodes
    )


@njit(cache=True, nogil=True)
def _number_nodes(
    terms: np.ndarray, documents: np.ndarray, vocabulary: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's node, each node's first word, and each word's next occurrence (0 if there is none)."""
    nodes = np.zeros(len(terms), np.int32)
    firsts = np.zeros(len(terms), np.int32)
    following = np.zeros(len(terms), np.int32)
    seen_until = np.zeros(vocabulary, np.int32)
    size = 0
    for place in range(len(terms)):
        last = seen_until[terms[place]] - 1
        if last >= 0 and documents[last] == documents[place]:
            nodes[place] = nodes[last]
            following[last] = place
        else:
            nodes[place] = size
            firsts[size] = place
            size += 1
        seen_until[terms[place]] = place + 1
    return nodes, firsts[:size], following


@njit(cache=True, nogil=True)
def _link(
    nodes: np.ndarray,
    documents: np.ndarray,
    firsts: np.ndarray,
    following: np.ndarray,
    reach: int,
    most_arcs: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    starts = np.zeros(len(firsts) + 1, np.int32)
    neighbours = np.zeros(most_arcs, np.int32)
    weights = np.zeros(most_arcs, np.int32)
    arc_end = np.zeros(len(firsts), np.int32)  # one past the latest arc into each node
    arcs = 0
    for node in range(len(firsts)):
        place = firsts[node]
        while True:
            for near in range(max(0, place - reach), min(len(nodes), place + reach + 1)):
                other = nodes[near]
                if other != node and documents[near] == documents[place]:
                    if arc_end[other] <= starts[node]:
                        neighbours[arcs] = other
                        arcs += 1
                        arc_end[other] = arcs
                    weights[arc_end[other] - 1] += 1
            place = following[place]
            if place == 0:
                break
        starts[node + 1] = arcs
    return weights[:arcs], neighbours[:arcs], starts
