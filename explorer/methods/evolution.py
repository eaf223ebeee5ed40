"""How topics move: their documents by period and source, and the networks of two selections side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.corpus.corpus import Corpus, check_corpus
from explorer.corpus.evidence import Evidence
from explorer.corpus.index import NO_DATE
from explorer.corpus.periods import Periods, periods, year_only
from explorer.errors import InputError
from explorer.methods.result import Result
from explorer.methods.topics import Node, Topic, Topics, as_topics, topics

if TYPE_CHECKING:
    import networkx as nx

THIN = 10  # documents, under which a share says little
NO_SOURCE = "(no source)"
MOST_RECORDS = 5_000_000


@dataclass(frozen=True, eq=False)
class Evolution(Result):
    """One set of topics, counted in every period and source. A share is documents over all those of its cell."""

    corpus: Corpus
    topics: Topics
    periods: Periods | None  # None if all dates are taken together
    by: str | None
    search: Topics | None = None  # if all that is counted is one search among more documents: its own topics

    @property
    def for_table(self) -> Result:
        return self.search or self

    @cached_property
    def sources(self) -> list[str]:
        """The selection's sources, largest first."""
        names = [*self.corpus.index.sources, NO_SOURCE]
        return [names[number] for number in self._source_order]

    @cached_property
    def _source_order(self) -> np.ndarray:
        sizes = self.corpus.source_sizes
        return np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]

    @cached_property
    def _source_of_rows(self) -> np.ndarray:
        places = np.zeros(len(self.corpus.index.sources) + 1, np.int64)
        places[self._source_order] = np.arange(len(self._source_order))
        return places[self.corpus.index.source_ids]

    def counts(
        self, topic: Topic | None, *, by_period: bool = True, by_source: bool | Sequence[int] = False
    ) -> np.ndarray:
        """Periods by sources: a topic's documents, or all of them. An axis that is not asked for has length 1.

        `by_source` may list the positions of the only sources that are wanted.
        """
        rows = topic.rows if topic else self.corpus.rows
        height, width, cells = 1, 1, np.zeros(len(rows), np.int64)
        if by_period and self.periods:
            rows = rows[self.periods.of_rows[rows] >= 0]
            height, cells = len(self.periods.labels), self.periods.of_rows[rows].astype(np.int64)
        if by_source is not False:
            wanted = (
                np.arange(len(self._source_order)) if by_source is True else np.array(by_source, np.int64)
            )
            width, columns = len(wanted), np.full(len(self._source_order), -1)
            columns[wanted] = np.arange(width)
            columns = columns[self._source_of_rows[rows]]
            cells = (cells * width + columns)[columns >= 0]
        return np.bincount(cells, minlength=height * width).reshape(height, width)

    def evidence(
        self, topic: Topic | None, *, period: int | None = None, source: int | None = None
    ) -> Evidence:
        """The documents that `counts` counted in one cell. `period` and `source` are positions."""
        whole = self.topics.evidence(topic) if topic else Evidence("All documents", self.corpus.rows)
        rows, label = whole.rows, [whole.label]
        if period is not None and self.periods:
            rows = rows[self.periods.of_rows[rows] == period]
            label.append(self.periods.labels[period])
        if source is not None:
            rows = rows[self._source_of_rows[rows] == source]
            label.append(self.sources[source])
        return Evidence(" · ".join(label), rows, whole.words, whole.entities)

    def part(self, *, period: int | None = None, source: int | None = None) -> Corpus:
        """One period or source as a selection, to `compare`."""
        found = self.evidence(None, period=period, source=source)
        return self.corpus.only(found.rows, found.label.partition(" · ")[2])

    @property
    def note(self) -> str:
        note, days = self.topics.note, self.corpus.index.days[self.corpus.rows]
        if self.periods and (undated := np.count_nonzero(days == NO_DATE)):
            note += f" {undated:,} have no date and are in no period."
        if self.periods and self.periods.unit != "year" and (vague := self._year_only):
            note += (
                f" {vague:,} seem to be dated by year only, and count as 1 January. Choose the period year."
            )
        return note

    @cached_property
    def _year_only(self) -> int:
        days = self.corpus.index.days
        # Choosing the dates around a New Year makes no date vague.
        return year_only(days[self.corpus.rows]) if year_only(days) else 0

    def records(self) -> list[dict[str, Any]]:
        labels = self.periods.labels if self.periods else [None]
        sources = self.sources if self.by else [None]
        if len(self.topics.topics) * len(labels) * len(sources) > MOST_RECORDS:
            raise InputError(
                f"That would be over {MOST_RECORDS:,} rows. Choose a longer period or fewer sources."
            )
        totals = self.counts(None, by_source=bool(self.by)).tolist()
        return [
            {
                "topic": topic.id,
                "label": topic.label,
                "period": labels[period],
                "source": sources[source],
                "documents": int(count),
                "total": (total := totals[period][source]),
                "share": int(count) / total if total else None,
                "partial": bool(self.periods and self.periods.partial[period]),
                "thin": total < THIN,
            }
            for topic in self.topics.topics
            for (period, source), count in np.ndenumerate(self.counts(topic, by_source=bool(self.by)))
        ]

    def assignments(self) -> dict[str, list]:
        return self.topics.assignments()

    @property
    def graph(self) -> "nx.Graph":
        return self.topics.graph


def evolution(
    corpus: Corpus | Topics, *, period: str | None = None, by: str | None = None, **options: Any
) -> Evolution:
    """Count topics by calendar "day", "week", "month" or "year" (or over "all" dates), and with by="source" by source.

    The period is the month by default, or the year if most of the corpus's dates give no more.
    Give a selection, with the options of `topics`, or topics that were already found.
    """
    if by not in (None, "source"):
        raise InputError(f"Cannot count by {by!r}. Use by='source', or leave it out.")
    selection = corpus.corpus if isinstance(corpus, Topics) else corpus
    check_corpus(selection)
    if by and not selection.index.sources:
        raise InputError(
            "These documents have no sources. Counting by source needs a source or a link column."
        )
    if period is None:
        period = "year" if year_only(selection.index.days) else "month"
    steps = None if period == "all" or not len(selection) else periods(selection, period)
    return Evolution(selection, as_topics(corpus, **options), steps, by)


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """The topic networks of two selections."""

    corpus: Corpus
    sides: tuple[Topics, Topics]

    @cached_property
    def graph(self) -> "nx.Graph":
        """Both networks as one. Each node and edge has a `side`: "first", "second" or "both"."""
        import networkx as nx

        first, second = (side.graph for side in self.sides)
        graph = nx.compose(second, first)
        for view, in_first, in_second in (
            (graph.nodes, first.nodes, second.nodes),
            (graph.edges, first.edges, second.edges),
        ):
            for part in view:
                view[part]["side"] = (
                    "second" if part not in in_first else "both" if part in in_second else "first"
                )
        return graph

    @property
    def note(self) -> str:
        sides = [side for _, side in self.graph.nodes(data="side")]
        both, first, second = map(sides.count, ("both", "first", "second"))
        return f"{both} nodes are shared; {first} are in the first only, {second} in the second."

    def records(self) -> list[dict[str, Any]]:
        return [
            {"name": node["label"], "type": node["type"], "side": node["side"]}
            for node in self.graph.nodes.values()
        ]

    def evidence(self, side: int, *nodes: Node) -> Evidence:
        """The documents of side 0 or 1 that hold a node, or an edge's two."""
        return self.sides[side].evidence(None, *nodes)


def compare(first: Corpus, second: Corpus, *, top: int = 5, terms: int = 3, **options: Any) -> Comparison:
    """The networks of two selections of one corpus, such as two periods or two outlets, and what they share."""
    check_corpus(first, second)
    if first.index.fingerprint != second.index.fingerprint:
        raise InputError("Only two selections of the same corpus can be compared.")
    both = Corpus(first.index).only(np.flatnonzero(first.mask | second.mask), "both sides")
    return Comparison(
        both,
        (topics(first, top=top, terms=terms, **options), topics(second, top=top, terms=terms, **options)),
    )
