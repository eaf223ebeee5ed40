"""One document with all the steps that led to its keywords, for those who want to see how."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from explorer.corpus.index import Index
from explorer.methods.keywords.background import Background
from explorer.methods.keywords.candidates import batches
from explorer.methods.keywords.extraction import Options, analyse, choose, spell_nodes

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Anatomy:
    row: int
    keywords: pl.DataFrame  # text, score, uses; best first
    words: pl.DataFrame  # word, number (core or truss), score, kept; in the rule's order
    levels: pl.DataFrame  # number, shell (its words), density, kept (how many of them); innermost first
    adjacency: "csr_array"  # in the order of `words`

    def graph(self, most: int | None = None) -> "nx.Graph":
        """The graph of words, or the part of it between the first `most` words."""
        import networkx as nx

        words = self.words[:most]
        graph = nx.Graph()
        graph.add_nodes_from((word.pop("word"), word) for word in words.to_dicts())
        edges = self.adjacency[: len(words), : len(words)].tocoo()
        ends = (words["word"].gather(end) for end in edges.coords)
        graph.add_weighted_edges_from(zip(*ends, edges.data.tolist(), strict=True))
        return graph

    def outline(self, words: int, edges: int) -> "nx.Graph":
        """The first words, each with only its strongest edges."""
        graph = self.graph(words)
        strongest = {
            frozenset((word, other))
            for word in graph
            for other, _ in sorted(graph[word].items(), key=lambda edge: -edge[1]["weight"])[:edges]
        }
        graph.remove_edges_from([edge for edge in graph.edges if frozenset(edge) not in strongest])
        return graph


def dissect(index: Index, row: int, options: Options, known: Background) -> Anatomy:
    [analysis] = batches(index, np.array([row]), "Finding keywords", lambda batch: analyse(batch, options))
    hierarchy, rule = analysis.hierarchy, options.rule
    ranking, kept, levels = hierarchy.ranking(rule), hierarchy.kept(rule), hierarchy.levels
    words = {"number": hierarchy.numbers, "score": hierarchy.scores(rule), "kept": kept}
    return Anatomy(
        row,
        choose(index, analysis, options, known).select("text", "score", "uses"),
        pl.DataFrame({"word": spell_nodes(index, analysis), **words})[ranking],
        pl.DataFrame(
            {
                "number": levels.numbers,
                "shell": levels.shells,
                "density": levels.densities,
                "kept": np.bincount(levels.of_nodes, kept).astype(int),
            }
        ),
        hierarchy.graph.adjacency[ranking][:, ranking],
    )
