"""The nearest names and terms of any name or pair, and topics grown by such outside names."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.arrays import best
from explorer.corpus.corpus import Corpus, check_corpus
from explorer.corpus.evidence import Evidence
from explorer.errors import InputError, check_whole
from explorer.methods.result import Result
from explorer.methods.topics.network import Network
from explorer.methods.topics.nodes import TERM, Node, Nodes, nodes_of
from explorer.methods.topics.result import Link, Topic

if TYPE_CHECKING:
    import networkx as nx

NAMESAKES = 5


@dataclass(frozen=True, eq=False)
class Neighbours(Result):
    corpus: Corpus
    nodes: Nodes
    centre: list[Node]
    entities: dict[Node, float]  # best first
    terms: dict[Node, float]
    links: list[Link]
    namesakes: tuple[str, ...] = ()  # others whom a typed surname may mean

    @property
    def note(self) -> str:
        names, count = " and ".join(node.label for node in self.centre), len(self.evidence())
        others = f" Others of that name: {', '.join(self.namesakes)}." * bool(self.namesakes)
        if not count and not self.nodes.index.names.uses[[node.number for node in self.centre]].all():
            others += " A name that stands only in credits, or in its own outlet, is not counted."
        return f"{names}: {count:,} of {len(self.corpus):,} documents.{others}"

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                "name": node.label,
                "type": node.type,
                "weight": round(weight, 4),
                "documents": len(self.evidence(node)),
            }
            for node, weight in (self.entities | self.terms).items()
        ]

    @cached_property
    def topic(self) -> Topic:
        """The same as a topic, to be drawn as one."""
        name = " and ".join(node.label for node in self.centre)
        entities = dict.fromkeys(self.centre, 1.0) | self.entities
        return Topic(1, entities, self.terms, self.links, 1.0, self.evidence().rows, name)

    @property
    def graph(self) -> "nx.Graph":
        return self.topic.graph

    def evidence(self, *nodes: Node) -> Evidence:
        """The documents in which these nodes meet the centre."""
        return self.nodes.meeting(self.corpus.rows, list(dict.fromkeys([*self.centre, *nodes])))


def neighbours(corpus: Corpus, *names: str | Node, top: int = 10) -> Neighbours:
    """The `top` names and `top` terms with the heaviest edges to one name, or to both of a pair.

    A pair's neighbour is as near as the lighter of its two edges.
    """
    check_corpus(corpus)
    if len(names) not in (1, 2):
        raise InputError("Give one name, or a pair. Put a name of several words in quotation marks.")
    check_whole("top", top, 1, 10_000)
    nodes = nodes_of(corpus.index, "names")
    centre = [
        *dict.fromkeys(n if isinstance(n, Node) else nodes.node(corpus.index.names.find(n)) for n in names)
    ]
    network = Network(corpus)
    entities, terms, links = nearest(network, nodes, centre, entities=top, terms=top)
    if len(centre) == 2 and (weight := network.edges(centre[0].number).weights[centre[1].number]):
        links.insert(0, Link(centre[0], centre[1], weight, "seed"))
    bearers = (corpus.index.names.bearers(name)[:NAMESAKES] for name in names if isinstance(name, str))
    others = (nodes.node(number) for own in bearers for number in own)
    namesakes = tuple(node.label for node in others if node.type == "person" and node not in centre)
    return Neighbours(corpus, nodes, centre, entities, terms, links, namesakes)


def nearest(
    network: Network, nodes: Nodes, centre: list[Node], *, entities: int, terms: int
) -> tuple[dict[Node, float], dict[Node, float], list[Link]]:
    """The best names and terms that meet every node of `centre` in two documents, and their edges."""
    edges = [network.edges(node.number) for node in centre]
    scores = np.min([own.weights * (own.documents > 1) for own in edges], axis=0)
    first_term, labels = network.entity_count, nodes.index.terms
    found = {at: nodes.node(at) for at in best(scores[:first_term], entities).tolist()}
    found |= {first_term + at: Node(at, labels[at], TERM) for at in best(scores[first_term:], terms).tolist()}
    links = [
        Link(end, node, float(own.weights[at]), "term" if node.type == TERM else "external")
        for at, node in found.items()
        for end, own in zip(centre, edges, strict=True)
    ]
    ranked = [
        {node: float(scores[at]) for at, node in found.items() if (at >= first_term) == kind}
        for kind in (0, 1)
    ]
    return ranked[0], ranked[1], links


def with_external(topic: Topic, nodes: Nodes, network: Network, count: int) -> Topic:
    """The topic with each of its names' `count` nearest names that it lacks."""
    links, present = list(topic.links), set(topic.entities)
    for entity in topic.entities:
        *_, found = nearest(network, nodes, [entity], entities=count + len(present), terms=0)
        new = [link for link in found if link.other not in present][:count]
        present.update(link.other for link in new)
        links += new
    return replace(topic, links=links)
