"""Topics as parts of the network of names and terms (Spitz and Gertz, "Entity-centric Topic Extraction", 2018).

On real news the paper's rules rank share buttons and datelines first and let one hub fuse every topic, so the
default differs in how it chooses and fuses seeds (`stories`) and weighs terms (`growth`). `paper` keeps the rules.
"""

from itertools import islice
from typing import Any

import numpy as np

from explorer.corpus.corpus import Corpus, check_corpus
from explorer.errors import InputError, check_choice, check_whole
from explorer.methods.topics.growth import Growth
from explorer.methods.topics.neighbours import Neighbours, neighbours, with_external
from explorer.methods.topics.network import Network
from explorer.methods.topics.nodes import NODE_CHOICES, Node, Nodes, nodes_of
from explorer.methods.topics.paper import literal_topics
from explorer.methods.topics.profiles import Profiles
from explorer.methods.topics.result import Link, Topic, Topics, graph_of, key, node_at
from explorer.methods.topics.stories import stories

__all__ = [
    "Link",
    "Neighbours",
    "Node",
    "Topic",
    "Topics",
    "as_topics",
    "graph_of",
    "key",
    "neighbours",
    "node_at",
    "topics",
]

RULES = ("explorer", "paper", "slides")


def topics(
    corpus: Corpus,
    *,
    top: int = 10,
    terms: int = 10,
    external: int = 0,
    nodes: str = "auto",
    rules: str = "explorer",
    merge: bool = True,
) -> Topics:
    """The `top` topics of a selection, strongest first. Nothing is fitted, so any selection answers at once.

    terms: how many terms each topic gets by triangular growth.
    external: how many outside names each of a topic's names brings in.
    nodes: "names"; "words", for key nouns and phrases; or "auto", for names unless the corpus has too few.
    rules: "explorer"; "paper", in which `top` counts seeds, scored by weight × ln documents; or "slides", in which
        they are scored by the slides' weight alone.
    merge: whether seeds fuse. If not, each topic is one seed.
    """
    options = {
        "top": top,
        "terms": terms,
        "external": external,
        "nodes": nodes,
        "rules": rules,
        "merge": merge,
    }
    check_corpus(corpus)
    check_whole("top", top, 1, 10_000)
    check_whole("terms", terms, 0, 1_000)
    check_whole("external", external, 0, 100)
    check_choice("rules", rules, RULES)
    check_choice("nodes", nodes, NODE_CHOICES)
    used = nodes_of(corpus.index, nodes if rules == "explorer" else "names")
    network = Network(corpus, span=rules == "slides") if used.kind == "names" else None
    if network and rules != "explorer":
        found = literal_topics(corpus, used, network, seeds=top, terms=terms, merge=merge)
    else:
        # Where copies are all that recurs, they are what the documents are about.
        found = _grown(corpus, used, corpus.distinct_rows, top, terms, merge)
        found = found or _grown(corpus, used, corpus.rows, top, terms, merge)
    if network and external:
        found = [with_external(topic, used, network, external) for topic in found]
    return Topics(corpus, used, found, options)


def as_topics(corpus: Corpus | Topics, **options: Any) -> Topics:
    """The topics of a selection, or those that were already found."""
    if not isinstance(corpus, Topics):
        return topics(corpus, **options)
    if options:
        raise InputError(f"These topics are already found, so {', '.join(map(repr, options))} cannot apply.")
    return corpus


def _grown(corpus: Corpus, nodes: Nodes, rows: np.ndarray, top: int, terms: int, merge: bool) -> list[Topic]:
    counted = np.zeros(corpus.index.size, bool)
    counted[rows] = True
    profiles = Profiles(corpus.index, rows)
    growth = Growth(nodes, profiles, corpus.mask, counted)
    told = islice(stories(nodes, profiles, counted, merge=merge), top)
    return [growth.topic(number, story, terms=terms) for number, story in enumerate(told, 1)]
