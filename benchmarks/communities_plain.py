"""The paper's rules for communities, written plainly in networkx: the reference for tests and timings."""

import math
from collections import Counter
from itertools import combinations

import networkx as nx


def matched_sets(graph, holds, keywords, gamma):
    """`holds` maps each match to its set of keywords. Returns the sets and the distances from each match."""
    hops = {match: nx.single_source_shortest_path_length(graph, match, gamma) for match in holds}

    def fits(node, taken):
        return node not in taken and all(node in hops[other] for other in taken)

    def cover(taken, listed):
        lacking = [word for word in keywords if not any(word in holds[node] for node in taken)]
        if not lacking:
            return taken
        for node in listed:
            if lacking[0] in holds[node] and fits(node, taken) and (found := cover([*taken, node], listed)):
                return found
        return None

    distinct = set()
    for anchor in holds:
        listed = [node for _, node in sorted((d, node) for node, d in hops[anchor].items() if node in holds)]
        if taken := cover([anchor], listed):
            for node in listed:
                if fits(node, taken):
                    taken.append(node)
            distinct.add(tuple(sorted(taken)))
    return sorted(distinct, key=lambda taken: (-len(taken), taken)), hops


def with_paths(taken, hops, between):
    """`between` remembers the nodes on each pair's shortest paths, since pairs recur."""
    nodes = set(taken)
    for u, v in combinations(taken, 2):
        if (u, v) not in between:
            both = hops[u].keys() & hops[v].keys()
            between[u, v] = [x for x in both if hops[u][x] + hops[v][x] == hops[u][v]]
        nodes.update(between[u, v])
    return nodes


def weighted(graph, nodes):
    neighbours = {other: 0.5 for node in nodes if graph.degree(node) <= 100 for other in graph[node]}
    return neighbours | dict.fromkeys(nodes, 1.0)


def correlation(first, second, measure="jaccard"):
    both, either = first.keys() & second.keys(), first.keys() | second.keys()
    if measure == "equation1":
        return sum(first[node] * second[node] for node in both) / len(either)
    shared = sum(min(first[node], second[node]) for node in both)
    return shared / (sum(first.values()) + sum(second.values()) - shared)


def networks(weights, ratio, measure="jaccard"):
    """Lists of component numbers."""
    groups = []
    for number, own in enumerate(weights):
        best, highest = None, 0
        for group in groups:
            least = 1
            for member in group:
                least = min(least, correlation(own, weights[member], measure))
                if least < ratio:
                    break
            if least >= ratio and least > highest:
                best, highest = group, least
        if best is None:
            groups.append([number])
        else:
            best.append(number)
    return groups


def communities(graph, holds, keywords, counts, gamma=2, ratio=0.25, measure="jaccard"):
    """(score, nodes) of each network, best first. `counts(node)` gives a node's words and their counts."""
    sets, hops = matched_sets(graph, holds, keywords, gamma)
    between = {}
    parts = [with_paths(taken, hops, between) for taken in sets]
    groups = networks([weighted(graph, nodes) for nodes in parts], ratio, measure)
    found = [set().union(*(parts[member] for member in group)) for group in groups]
    influence = []
    for nodes in found:
        scores = Counter()
        for node, degree in graph.subgraph(nodes).degree:
            for word, count in counts(node).items():
                scores[word] += count * degree
        influence.append(scores)
    spread = Counter(word for scores in influence for word in scores)
    totals = [
        sum(s * math.log(len(found) / spread[word]) for word, s in scores.items()) for scores in influence
    ]
    return sorted(zip(totals, map(sorted, found), strict=True), key=lambda pair: -pair[0])
