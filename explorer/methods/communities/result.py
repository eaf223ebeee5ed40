"""The communities around a query, and the documents behind each of their parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from explorer.arrays import owners
from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.evidence import Evidence
from explorer.corpus.query import Query, holding
from explorer.methods.communities.matching import query_terms
from explorer.methods.communities.words import chart_topics, word_counts
from explorer.methods.result import Result

if TYPE_CHECKING:
    import networkx as nx

LABEL_CHARACTERS = 300  # of a text without a title; a post is whole
LABEL_WORDS, RECORD_WORDS, RECORD_FACETS = 3, 20, 5
FACETS = {"authors": pl.col("authors"), "venues": pl.col("source"), "years": pl.col("date").dt.year()}


@dataclass(frozen=True, eq=False)
class Community:
    """One community. Its documents stand matches first, and the most linked first among those."""

    id: int
    score: float
    rows: np.ndarray
    match_count: int
    words: pl.DataFrame  # word, weight (its size in the cloud), iscore (here), total (in all)

    @property
    def matches(self) -> np.ndarray:
        return self.rows[: self.match_count]

    @property
    def connectors(self) -> np.ndarray:
        return self.rows[self.match_count :]

    @property
    def label(self) -> str:
        """The largest words that do not repeat each other."""
        chosen: list[str] = []
        seen: set[str] = set()
        for word in self.words["word"]:
            beginnings = {part[:5] for part in word.casefold().replace("-", " ").split()}
            if len(chosen) < LABEL_WORDS and not beginnings & seen:
                chosen.append(word)
                seen |= beginnings
        return ", ".join(chosen) or f"Community {self.id}"


class Communities(Result):
    """Ranked communities: iterate over them, or take `result[0]`.

    `links` is the kind of links used and `lone` the matches in no community. `popular` lists words by their
    iScore summed over all communities, and `hot` by their highest in any one.
    """

    def __init__(self, corpus: Corpus, query: Query, settings: dict[str, Any], stored: Values) -> None:
        self.corpus, self.query, self.settings, self._stored = corpus, query, settings, stored
        self.links, self._note = stored["about"].row(0)
        self._words = stored["words"].drop("unit", "communities")
        self.lone: np.ndarray = stored["lone"]

    @cached_property
    def popular(self) -> pl.DataFrame:
        return chart_topics(self._stored, "total", "communities")

    @cached_property
    def hot(self) -> pl.DataFrame:
        return chart_topics(self._stored, "iscore", "community")

    def __len__(self) -> int:
        return len(self._stored["scores"])

    def __getitem__(self, position: int) -> Community:
        position, stored = range(len(self))[position], self._stored
        own = slice(*stored["starts"][position : position + 2])
        first, last = stored["word_starts"][position : position + 2]
        return Community(
            id=position + 1,
            score=float(stored["scores"][position]),
            rows=stored["rows"][own],
            match_count=int(stored["is_match"][own].sum()),
            words=self._words[first:last],
        )

    def __iter__(self) -> Iterator[Community]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Communities: {self.note}>"

    @property
    def note(self) -> str:
        return self._note

    def records(self) -> list[dict[str, Any]]:
        ids = self.corpus.index.table["id"]
        tops = {facet: self._facets[facet].group_by("community").head(RECORD_FACETS) for facet in FACETS}
        lists = {facet: top.drop("rows").rows_by_key("community") for facet, top in tops.items()}
        return [
            {
                "id": community.id,
                "label": community.label,
                "score": round(community.score, 4),
                "matches": community.match_count,
                "terms": community.words["word"].head(RECORD_WORDS).to_list(),
                "documents": ids.gather(community.rows).to_list(),
                "connectors": ids.gather(community.connectors).to_list(),
                **{facet: [value for (value,) in lists[facet].get(community.id, [])] for facet in FACETS},
            }
            for community in self
        ]

    def assignments(self) -> dict[str, list]:
        """The best community that each document is in, and its role there."""
        best = self._members.sort("role", "community", descending=[True, False]).unique("row", keep="first")
        found = pl.DataFrame({"row": self.corpus.rows}).join(
            best, on="row", how="left", maintain_order="left"
        )
        labels = [community.label for community in self]
        numbers = found["community"].to_list()
        return {
            "community": numbers,
            "community_label": [number and labels[number - 1] for number in numbers],
            "community_role": found["role"].to_list(),
        }

    @property
    def graph(self) -> "nx.Graph":
        """All communities' documents, by id, and the links between them."""
        return self._graph(
            self._members.sort("role", descending=True, maintain_order=True).unique(
                "row", keep="first", maintain_order=True
            )
        )

    def network(self, community: Community) -> "nx.Graph":
        """One community's documents, by id, in the order of its `rows`."""
        return self._graph(self._members.filter(community=community.id))

    def facet(self, community: Community, name: str) -> dict[Any, np.ndarray]:
        """The "authors", "venues" or "years" of a community's matches, commonest first, with their rows."""
        found = self._facets[name].filter(community=community.id)
        return {value: np.array(rows) for value, rows in found.select("value", "rows").iter_rows()}

    def evidence(self, community: Community | None = None) -> Evidence:
        """A community's documents, central ones first. Without a community, all the matches."""
        if community is None:
            # Matches beyond the sample come last.
            ranked = self._members.filter(role="match")["row"], self.lone, self._stored["matches"]
            rows = pl.Series(np.concatenate(ranked)).unique(maintain_order=True).to_numpy()
            return self.rows_evidence(f"Matches of {self.query.reading}", rows)
        words = (*self.query.words, *community.words["word"].head(LABEL_WORDS))
        return Evidence(f"Community {community.id}: {community.label}", community.rows, words)

    def word_evidence(self, word: str, community: Community | None = None) -> Evidence:
        """The documents that hold a word, in one community or in all."""
        rows = community.rows if community else self._members["row"].unique(maintain_order=True).to_numpy()
        place = f"community {community.id}" if community else "all communities"
        index, units = self.corpus.index, self._stored["words"].filter(word=word)["unit"].unique().to_numpy()
        # A cloud counts some forms under a word that a search for it tells apart: "paid" under "paying".
        is_counted = word_counts(index, rows, query_terms(index, self.query))[:, units].sum(axis=1) > 0
        is_found = np.isin(rows, holding(index, word, among=rows))
        return Evidence(f"“{word}” in {place}", rows[is_counted | is_found], (word,))

    def rows_evidence(self, label: str, rows: Any) -> Evidence:
        """Some documents, with the query marked in them."""
        return Evidence(label, np.asarray(rows, np.int64), self.query.words)

    @cached_property
    def _members(self) -> pl.DataFrame:
        stored = self._stored
        columns = {
            "community": owners(stored["starts"]) + 1,
            "row": stored["rows"],
            "degree": stored["degrees"],
        }
        return pl.DataFrame(columns).with_columns(
            role=pl.when(pl.Series(stored["is_match"])).then(pl.lit("match")).otherwise(pl.lit("connector"))
        )

    @cached_property
    def _facets(self) -> dict[str, pl.DataFrame]:
        matches = self._members.filter(role="match")
        matches = matches.hstack(self.corpus.index.table.select("authors", "source", "date")[matches["row"]])
        facets = {}
        for name, value in FACETS.items():
            values = matches.select("community", "row", value=value)
            facets[name] = (
                (values.explode("value") if name == "authors" else values)
                .drop_nulls()
                .group_by("community", "value", maintain_order=True)
                .agg(rows=pl.col("row").unique(maintain_order=True))
                .sort("community", pl.col("rows").list.len(), descending=[False, True], maintain_order=True)
            )
        return facets

    def _graph(self, members: pl.DataFrame) -> "nx.Graph":
        import networkx as nx

        named = self.corpus.index.table.select("id", "title", "text")
        start = pl.col("text").str.replace(f"(?s)^(.{{{LABEL_CHARACTERS}}}).+", "${1}…")
        label = pl.when(pl.col("title") != "").then("title").otherwise(start)
        nodes = members.hstack(named[members["row"]].select("id", label=label))
        graph = nx.Graph()
        graph.add_nodes_from((node.pop("id"), node) for node in nodes.to_dicts())
        ids, edges = dict(nodes.select("row", "id").iter_rows()), self._stored["edges"]
        inside = np.isin(edges, members["row"].to_numpy()).all(axis=1)
        graph.add_edges_from((ids[first], ids[second]) for first, second in edges[inside].tolist())
        return graph


def core(graph: "nx.Graph", size: int) -> "nx.Graph":
    """At most `size` nodes that hang together, taking the best-linked neighbour at each step."""
    rank = {node: at for at, node in enumerate(sorted(graph, key=lambda node: -graph.degree[node]))}
    taken: set[str] = set()
    border: set[str] = set()
    while len(taken) < min(size, len(graph)):
        node = min(border or rank.keys() - taken, key=rank.__getitem__)
        taken.add(node)
        border = (border | set(graph[node])) - taken
    kept = graph.copy()
    kept.remove_nodes_from(rank.keys() - taken)
    return kept
