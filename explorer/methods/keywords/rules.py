"""Which words of a graph are keywords: the rules of Tixier, Malliaros and Vazirgiannis (EMNLP 2016).

Three rules keep whole levels of the decomposition (main, dens, inf). Four rank single words, by CoreRank
or by TextRank, and cut the ranking at a share (crp, trp) or at its elbow (cre, tre).

Departures from the authors' code: an edge is undirected and counts once; densities are not rounded or
sorted; the first of two equally good elbows wins; equal scores go by level, then by first appearance.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from explorer.arrays import places_in_groups
from explorer.methods.keywords.degeneracy import core_numbers, truss_numbers
from explorer.methods.keywords.graph import WordGraph

DECOMPOSITIONS = {"weighted": "Weighted k-core", "core": "k-core", "truss": "K-truss"}
RULES = {
    "dens": "Until density drops (dens)",
    "inf": "While shells grow (inf)",
    "main": "Innermost level (main)",
    "crp": "CoreRank, top third",
    "cre": "CoreRank, to the elbow",
    "trp": "TextRank, top third",
    "tre": "TextRank, to the elbow",
}
LEVEL_RULES = ("dens", "inf", "main")
SHARE = 0.33
DAMPING = 0.85
WALK_STEPS = 50  # fixed, so that a document's scores do not depend on the others in its batch


@dataclass(frozen=True)
class Levels:
    """The levels of every document, innermost first."""

    documents: np.ndarray
    numbers: np.ndarray
    shells: np.ndarray  # words with exactly this number
    densities: np.ndarray  # of the subgraph of words with this number or more
    of_nodes: np.ndarray


class Hierarchy:
    """A decomposed graph of words, to which any rule can be applied."""

    def __init__(self, graph: WordGraph, decomposition: str) -> None:
        self.graph = graph
        if decomposition == "truss":
            self.numbers = truss_numbers(graph.adjacency)
        else:
            self.numbers = core_numbers(graph.adjacency, weighted=decomposition == "weighted")

    @cached_property
    def levels(self) -> Levels:
        adjacency, span = self.graph.adjacency, int(self.numbers.max(initial=0)) + 1
        keys = self.graph.documents.astype(np.int64) * span + (span - 1 - self.numbers)
        keys, of_nodes, shells = np.unique(keys, return_inverse=True, return_counts=True)
        documents = keys // span
        # An edge joins the subgraph at the outer of its two ends' levels.
        ends = np.maximum(np.repeat(of_nodes, np.diff(adjacency.indptr)), of_nodes[adjacency.indices])
        arcs = _running_sum(np.bincount(ends, minlength=len(keys)), documents)
        words = _running_sum(shells, documents)
        densities = arcs / np.maximum(words * (words - 1), 1)
        return Levels(documents, span - 1 - keys % span, shells, densities, of_nodes)

    @cached_property
    def corerank(self) -> np.ndarray:
        """The sum of the numbers of each word's neighbours."""
        adjacency = self.graph.adjacency
        links = (np.ones(adjacency.nnz, np.int64), adjacency.indices, adjacency.indptr)
        return csr_array(links, shape=adjacency.shape) @ self.numbers.astype(np.int64)

    @cached_property
    def textrank(self) -> np.ndarray:
        """PageRank on the weighted graph, summing to 1 in each document."""
        adjacency = self.graph.adjacency.astype(np.float64)
        even = 1 / np.bincount(self.graph.documents)[self.graph.documents]
        strength = adjacency.sum(axis=1)
        scores = even
        for _ in range(WALK_STEPS):
            scores = (1 - DAMPING) * even + DAMPING * (adjacency @ (scores / np.maximum(strength, 1)))
        # Rounding lets words in symmetric places tie.
        return np.where(strength > 0, scores, even).round(12)

    def scores(self, rule: str) -> np.ndarray:
        return self.textrank if rule in ("trp", "tre") else self.corerank

    def ranking(self, rule: str) -> np.ndarray:
        """The nodes of each document in turn, best first. What a rule keeps is a prefix of this."""
        scores, numbers = -self.scores(rule), -self.numbers
        first, second = (numbers, scores) if rule in LEVEL_RULES else (scores, numbers)
        return np.lexsort((second, first, self.graph.documents))

    def kept(self, rule: str, *, count: int | None = None) -> np.ndarray:
        """For each node, whether it is a keyword. `count` replaces the third that crp and trp keep."""
        documents = self.graph.documents
        if rule in LEVEL_RULES:
            return self._kept_levels(rule)[self.levels.of_nodes]
        ranking = self.ranking(rule)
        places, sizes = _places_and_sizes(documents)
        if rule in ("cre", "tre"):
            last = elbows(self.scores(rule)[ranking], documents)
        else:
            last = np.maximum(count or np.round(SHARE * sizes), 1) - 1
        kept = np.zeros(len(documents), bool)
        kept[ranking] = places <= last
        return kept

    def _kept_levels(self, rule: str) -> np.ndarray:
        levels = self.levels
        places, sizes = _places_and_sizes(levels.documents)
        if rule == "main":
            return places == 0
        if rule == "inf":
            shrinks = (np.roll(levels.shells, -1) < levels.shells) & (places > 0) & (places < sizes - 1)
            return places <= _first_highest(shrinks, levels.documents)
        densest = _first_highest(levels.densities, levels.documents)
        return places <= np.where(sizes < 3, densest, elbows(levels.densities, levels.documents))


def _places_and_sizes(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return places_in_groups(groups), np.bincount(groups)[groups]


def elbows(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each item, the place in its group of the point farthest from the chord of the group's curve."""
    places, sizes = _places_and_sizes(groups)
    firsts = np.arange(len(groups)) - places
    first, last = values[firsts], values[firsts + sizes - 1]
    return _first_highest(np.abs((last - first) * places - (sizes - 1) * (values - first)), groups)


def _first_highest(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    places = places_in_groups(groups)
    order = np.lexsort((-values.astype(np.float64), groups))
    return places[order[np.arange(len(groups)) - places]]


def _running_sum(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    totals = np.cumsum(values)
    return totals - (totals - values)[np.arange(len(groups)) - places_in_groups(groups)]
