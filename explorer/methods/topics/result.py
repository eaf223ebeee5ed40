"""Topics as plain values, and the documents behind each of their parts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl

from explorer.arrays import offsets, owners, places_in_groups
from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.errors import NOTHING_SELECTED
from explorer.methods.result import Result
from explorer.methods.topics.nodes import CONCEPT, Node, Nodes
from explorer.wording import counted

if TYPE_CHECKING:
    import networkx as nx

LABEL_NODES = 3


class Link(NamedTuple):
    one: Node
    other: Node
    weight: float
    role: str  # "seed", "term" (triangular growth) or "external"


@dataclass(frozen=True, eq=False)
class Topic:
    id: int  # from 1, strongest first
    entities: dict[Node, float]  # best first
    terms: dict[Node, float]  # best first: the classic ranked list
    links: list[Link]
    score: float
    rows: np.ndarray  # its documents, copies too; those that hold most of its seeds first
    name: str = ""  # given by the user

    @property
    def label(self) -> str:
        return self.name or ", ".join(_distinct(list(self.entities))[:LABEL_NODES])

    @property
    def graph(self) -> "nx.Graph":
        return graph_of([self])


def _distinct(nodes: list[Node]) -> list[str]:
    """The labels that say something new. Names are linked already, but key words may restate each other."""
    if nodes and nodes[0].type != CONCEPT:
        return [node.label for node in nodes]
    initials = {
        "".join(word[0] for word in node.label.casefold().split()) for node in nodes if " " in node.label
    }
    kept: dict[str, set[str]] = {}
    for node in nodes:
        words = set(node.label.casefold().replace("-", "").split())
        is_acronym = node.label.casefold() in initials and not node.label.islower()
        if not (is_acronym or any(words <= other or other <= words for other in kept.values())):
            kept[node.label] = words
    return list(kept)


def graph_of(topics: Iterable[Topic]) -> "nx.Graph":
    """Topics as one graph. Nodes have a label, type, score and topics; edges a weight, role and topics.

    A node's key is "type:label", and `node_at` gives the node back.
    """
    import networkx as nx

    graph = nx.Graph()
    for topic in topics:
        scores = topic.entities | topic.terms
        for link in topic.links:
            for node in link[:2]:
                start: dict[str, Any] = {
                    "label": node.label,
                    "type": node.type,
                    "number": node.number,
                    "score": 0.0,
                    "topics": [],
                }
                known = graph.nodes[key(node)] if key(node) in graph else start
                known["score"] = max(known["score"], float(scores.get(node, link.weight)))
                known["topics"] = sorted({*known["topics"], topic.id})
                graph.add_node(key(node), **known)
            edge = graph.get_edge_data(
                key(link.one), key(link.other), {"weight": 0.0, "role": link.role, "topics": []}
            )
            edge |= {
                "weight": max(edge["weight"], float(link.weight)),
                "topics": sorted({*edge["topics"], topic.id}),
            }
            graph.add_edge(key(link.one), key(link.other), **edge)
    return graph


def key(node: Node) -> str:
    return f"{node.type}:{node.label}"


def node_at(graph: "nx.Graph", key: str) -> Node:
    """The node under a key of one of this package's graphs."""
    return Node(*(graph.nodes[key][name] for name in ("number", "label", "type")))


@dataclass(frozen=True, eq=False)
class Topics(Result):
    corpus: Corpus
    nodes: Nodes
    topics: list[Topic]
    options: dict[str, Any] = field(default_factory=dict)  # as given to `topics`

    @property
    def note(self) -> str:
        if not len(self.corpus):
            return NOTHING_SELECTED
        if not self.topics:
            what = "names" if self.nodes.kind == "names" else "key words"
            return f"No two {what} stand together in more than one selected document. Select more documents."
        covered = len(self.corpus) - len(self.uncovered())
        copies = len(self.corpus) - len(self.corpus.distinct_rows)
        return (
            f"{counted(len(self.topics), 'topic')} cover{'s' * (len(self.topics) == 1)} "
            + f"{covered:,} of {len(self.corpus):,} documents."
            + (f" Copies ({copies:,}) are counted but weigh once." if copies else "")
            + (" They are built around key words, not names." if self.nodes.kind == "words" else "")
        )

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "id": topic.id,
                "label": topic.label,
                "entities": [node.label for node in topic.entities],
                "terms": [node.label for node in topic.terms],
                "score": round(topic.score, 4),
                "documents": len(topic.rows),
            }
            for topic in self.topics
        ]

    def assignments(self) -> dict[str, list]:
        """Each document's topics. Its main one is that in which it ranks highest."""
        sizes = np.array([len(topic.rows) for topic in self.topics], np.int64)
        places = owners(offsets(sizes))
        members = pl.DataFrame(
            {
                "row": np.concatenate([sizes[:0], *(topic.rows for topic in self.topics)]),
                "rank": places_in_groups(places) / sizes[places],
                "id": pl.Series([topic.id for topic in self.topics], dtype=pl.Int64).gather(places),
                "label": pl.Series([topic.label for topic in self.topics], dtype=pl.String).gather(places),
            }
        )
        found = (
            members.sort("rank", "id")
            .group_by("row")
            .agg(topic=pl.first("id"), topic_label=pl.first("label"), topics="id")
        )
        rows = pl.DataFrame({"row": self.corpus.rows}).join(
            found, on="row", how="left", maintain_order="left"
        )
        return rows.drop("row").with_columns(pl.col("topics").fill_null([])).to_dict(as_series=False)

    @cached_property
    def graph(self) -> "nx.Graph":
        return graph_of(self.topics)

    def renamed(self, names: Mapping[int, str]) -> "Topics":
        """The same topics, those with these ids under the user's names."""
        return replace(
            self, topics=[replace(topic, name=names.get(topic.id, topic.name)) for topic in self.topics]
        )

    def evidence(self, topic: Topic | None, *nodes: Node) -> Evidence:
        """The documents of a topic (or of the selection) that hold all these nodes: one for a node, two for an edge."""
        if topic and not nodes:
            return self.nodes.evidence(topic.label, topic.rows, list(topic.entities))
        # An outside name was found in the whole selection, and may be in none of the topic's documents.
        if topic and all(node in topic.entities or node in topic.terms for node in nodes):
            return self.nodes.meeting(topic.rows, list(nodes), within=topic.label)
        return self.nodes.meeting(self.corpus.rows, list(nodes))

    def uncovered(self) -> Evidence:
        """The selected documents that are in none of these topics."""
        rest = self.corpus.mask.copy()
        for topic in self.topics:
            rest[topic.rows] = False
        return Evidence("In none of the topics", np.flatnonzero(rest))
