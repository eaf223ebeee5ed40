"""The source's rules to the letter: the heaviest edges are seeds, and seeds that share a node are one topic."""

import numpy as np

from explorer.arrays import best
from explorer.corpus.corpus import Corpus
from explorer.methods.topics.neighbours import nearest
from explorer.methods.topics.network import Network
from explorer.methods.topics.nodes import Node, Nodes
from explorer.methods.topics.result import Link, Topic


def heaviest_edges(network: Network, count: int, *, supported: bool) -> list[tuple[float, int, int]]:
    """The best edges between names as (score, a, b). The score is the weight, times ln documents if `supported`."""
    spread = network.frequencies[: network.entity_count]
    found: list[tuple[float, int, int]] = []
    done = np.zeros(len(spread), bool)
    for entity in best(spread, len(spread)).tolist():
        # No later edge has more documents than this name, and no weight passes 1.5.
        if supported and (
            spread[entity] < 2 or (len(found) == count and found[-1][0] > 1.5 * np.log(spread[entity]))
        ):
            break
        edges = network.edges(entity)
        scores = edges.weights[: len(spread)] * ~done
        if supported:
            scores *= np.log(np.maximum(edges.documents[: len(spread)], 1))
        done[entity] = True
        found += [
            (float(scores[at]), min(entity, at), max(entity, at)) for at in best(scores, count).tolist()
        ]
        found = sorted(found, key=lambda edge: (-edge[0], edge[1:]))[:count]
    return found


def literal_topics(
    corpus: Corpus, nodes: Nodes, network: Network, *, seeds: int, terms: int, merge: bool
) -> list[Topic]:
    groups: list[list[Link]] = []
    for score, a, b in heaviest_edges(network, seeds, supported=not network.span):
        seed = Link(nodes.node(a), nodes.node(b), score, "seed")
        touched = [group for group in groups if merge and any({*seed[:2]} & {*link[:2]} for link in group)]
        if not touched:
            groups.append([seed])
            continue
        touched[0] += [*(link for group in touched[1:] for link in group), seed]
        groups = [group for group in groups if not any(group is gone for gone in touched[1:])]
    topics = []
    for number, group in enumerate(groups, 1):
        entities: dict[Node, float] = {}
        grown: dict[Node, float] = {}
        links = list(group)
        for seed in sorted(group, key=lambda seed: -seed.weight):
            entities |= {end: seed.weight for end in seed[:2] if end not in entities}
            _, found, edges = nearest(network, nodes, [seed.one, seed.other], entities=0, terms=terms)
            grown |= {term: max(score, grown.get(term, 0)) for term, score in found.items()}
            links += edges
        rows = np.unique(np.concatenate([nodes.meeting(corpus.rows, [*seed[:2]]).rows for seed in group]))
        ranked = dict(sorted(grown.items(), key=lambda item: (-item[1], item[0])))
        topics.append(Topic(number, entities, ranked, links, group[0].weight, rows))
    return topics
