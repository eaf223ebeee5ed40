"""The graph side of communities, against the worked example, brute force and plain networkx."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from benchmarks import communities_plain as plain
from explorer.corpus.weighting import unit_vectors
from explorer.errors import InputError
from explorer.methods.communities import correlation as correlating
from explorer.methods.communities import reach as reaching
from explorer.methods.communities.components import components, nearest_first
from explorer.methods.communities.correlation import networks, shingles, surroundings
from explorer.methods.communities.matrices import strongest
from explorer.methods.communities.reach import search, with_paths
from explorer.methods.communities.rules import explorer_groups, paper_groups
from explorer.methods.communities.vectors import cosines, most_alike

seeded = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, nodelist=sorted(graph), dtype=np.float32, format="csr")


def sets(rows):
    return [set(row.tolist()) for row in np.split(rows.indices, rows.indptr[1:-1])][: rows.shape[0]]


def found_components(graph, holds, gamma):
    """The matched sets in node ids, and the same with their paths as a matrix."""
    matches = np.flatnonzero(holds.any(axis=1))
    reach = search(matrix(graph), matches, gamma)
    matched = components(reach, holds[matches], *nearest_first(reach))
    return [{int(matches[n]) for n in group} for group in sets(matched)], with_paths(reach, matched)


def keyword_sets(holds):
    return {node: set(np.flatnonzero(row)) for node, row in enumerate(holds) if row.any()}


@st.composite
def cases(draw):
    seed, size = draw(st.integers(0, 10**6)), draw(st.integers(2, 14))
    graph = nx.gnp_random_graph(size, draw(st.sampled_from([0.1, 0.2, 0.35])), seed=seed)
    holds = np.random.default_rng(seed).random((size, draw(st.integers(1, 3)))) < 0.35
    return graph, holds, draw(st.integers(0, 4))


def large_case(seed=0):
    graph = nx.powerlaw_cluster_graph(1200, 3, 0.5, seed=seed)
    return graph, np.random.default_rng(seed).random((1200, 2)) < 0.07


def test_worked_example():
    graph = nx.Graph([(1, 2), (2, 3), (3, 4), (4, 5), (2, 6), (7, 8)])
    graph.add_nodes_from([0, 9])
    holds = np.array([[node in (3, 8, 9), node in (1, 5, 7, 9)] for node in range(10)])
    _, nodes = found_components(graph, holds, 2)
    assert sets(nodes) == [{1, 2, 3}, {3, 4, 5}, {7, 8}, {9}]
    weights = surroundings(matrix(graph), nodes)
    for pair, measure, value in (
        ([0, 1], "equation1", 0.3333),
        ([0, 1], "jaccard", 0.3636),
        ([0, 0], "equation1", 0.7),
    ):
        joined = [networks(weights[pair], value + step, measure=measure)[1] == 0 for step in (-1e-4, 1e-4)]
        assert joined == [True, False]
    assert networks(weights, 0.25).tolist() == [0, 0, 1, 2]
    assert networks(weights, 0.4).tolist() == [0, 1, 2, 3]
    assert found_components(graph, holds, 0)[0] == [{9}]


@seeded
@given(cases())
def test_components_are_covering_maximal_cliques_with_all_their_paths(case):
    graph, holds, gamma = case
    matched, nodes = found_components(graph, holds, gamma)
    hops = dict(nx.all_pairs_shortest_path_length(graph, gamma))
    near = nx.Graph()
    near.add_nodes_from(keyword_sets(holds))
    near.add_edges_from((u, v) for u, v in combinations(list(near), 2) if v in hops[u])
    cliques = [set(clique) for clique in nx.find_cliques(near) if holds[clique].any(axis=0).all()]
    assert all(group in cliques for group in matched)
    assert set().union(*matched) == set().union(*cliques)
    for group, whole in zip(matched, sets(nodes), strict=True):
        paths = (path for u, v in combinations(group, 2) for path in nx.all_shortest_paths(graph, u, v))
        assert whole == group.union(*paths)


def test_covering_backtracks():
    # From 0, the first holder of the second keyword is 1, which is too far from the only holder of the third.
    holds = np.eye(3, dtype=bool)[[0, 1, 1, 2]]
    reach = search(matrix(nx.Graph([(0, 1), (0, 2), (0, 3), (2, 3)])), np.arange(4), 1)
    assert sets(components(reach, holds, np.array([0, 3, 3, 3, 3]), np.array([1, 2, 3]))) == [{0, 2, 3}]


@seeded
@given(cases(), st.sampled_from([0, 0.07, 0.25, 0.5, 1]), st.sampled_from(correlating.MEASURES))
def test_networks_are_pairwise_correlated_and_cannot_be_united(case, ratio, measure):
    graph, holds, gamma = case
    _, nodes = found_components(graph, holds, gamma)
    labels = networks(surroundings(matrix(graph), nodes), ratio, measure=measure)
    weights = [plain.weighted(graph, group) for group in sets(nodes)]

    def all_correlated(members):
        values = [plain.correlation(weights[a], weights[b], measure) for a, b in combinations(members, 2)]
        return all(value >= ratio and value > 0 for value in values)

    groups = [np.flatnonzero(labels == label).tolist() for label in np.unique(labels)]
    assert all(map(all_correlated, groups))
    assert not any(all_correlated(a + b) for a, b in combinations(groups, 2))
    assert groups == plain.networks(weights, ratio, measure)


def test_paper_rules_equal_plain_networkx_on_a_graph_with_hubs():
    graph, holds = large_case()
    assert max(degree for _, degree in graph.degree) > correlating.HUB_DEGREE
    matches = np.flatnonzero(holds.any(axis=1))
    groups = paper_groups(matrix(graph), matches, holds[matches], gamma=2, ratio=0.25, measure="jaccard")
    expected = plain.communities(graph, keyword_sets(holds), [0, 1], lambda node: {})
    assert len(found_components(graph, holds, 2)[0]) > 64
    assert sorted(map(sorted, sets(groups.nodes))) == sorted(nodes for _, nodes in expected)


@pytest.mark.parametrize("ratio", [0.07, 0.25, 0.6])
def test_shingles_propose_nearly_all_exact_pairs(ratio, monkeypatch):
    graph, holds = large_case()
    _, nodes = found_components(graph, holds, 2)
    weights = surroundings(matrix(graph), nodes)
    spelled = [plain.weighted(graph, group) for group in sets(nodes)]
    pairs = list(combinations(range(len(spelled)), 2))
    exact = [pair for pair in pairs if plain.correlation(*(spelled[n] for n in pair)) >= ratio]
    keys = shingles(weights, ratio)
    proposed = (keys @ keys.T).toarray() > 0
    assert np.mean([proposed[pair] for pair in exact]) >= 0.95
    assert np.mean([proposed[pair] for pair in pairs]) < 0.9

    monkeypatch.setattr(correlating, "EXACT_PAIRS", 0)
    labels = networks(weights, ratio)
    together = {(a, b) for a, b in pairs if labels[a] == labels[b]}
    assert together and together <= set(exact)


@seeded
@given(cases())
def test_explorer_communities_are_apart_connected_and_hold_every_keyword(case):
    graph, holds, gamma = case
    matches = np.flatnonzero(holds.any(axis=1))
    words = csr_array(np.random.default_rng(0).integers(0, 2, (len(matches), 6)))
    vectors = unit_vectors(words, np.ones(6))
    groups = explorer_groups(
        matrix(graph), matches, holds[matches], vectors, gamma=gamma, ratio=0.25, measure="jaccard"
    )
    assert groups.matches.sum(axis=0).max(initial=0) <= 1
    hops = dict(nx.all_pairs_shortest_path_length(graph, gamma))
    for matched, nodes in zip(sets(groups.matches), sets(groups.nodes), strict=True):
        assert holds[list(matched)].any(axis=0).all()
        assert nx.is_connected(graph.subgraph(nodes))
        near = [(u, v) for u, v in combinations(matched, 2) if v in hops[u]]
        assert nodes <= matched.union(
            *(path for pair in near for path in nx.all_shortest_paths(graph, *pair))
        )
    assert set(np.flatnonzero(holds.all(axis=1))) <= set(groups.matches.indices)


def test_explorer_rules_find_planted_groups_that_a_hub_joins():
    graph = nx.planted_partition_graph(4, 30, 0.25, 0.01, seed=1)
    graph.add_edges_from((120, node) for node in range(120))
    same_words = unit_vectors(csr_array(np.ones((120, 1))), np.ones(1))
    case = matrix(graph), np.arange(120), np.ones((120, 1), bool)
    assert paper_groups(*case, gamma=2, ratio=0.25, measure="jaccard").nodes.shape[0] == 1
    counts = []
    for ratio in (0, 0.25, 0.75):
        groups = explorer_groups(*case, same_words, gamma=2, ratio=ratio, measure="jaccard")
        counts.append(groups.nodes.shape[0])
        if ratio == 0.25:
            assert sets(groups.nodes) == [set(range(start, start + 30)) for start in range(0, 120, 30)]
    assert counts[0] < counts[1] < counts[2]


def test_a_search_out_of_steps_is_counted_and_keeps_direct_links(monkeypatch):
    monkeypatch.setattr(reaching, "SEARCH_STEPS", 30)
    graph = nx.star_graph(50)
    graph.add_edge(1, 2)
    reach = search(matrix(graph), np.array([1, 2, 3]), 7)
    assert reach.cut_short == 3
    assert list(zip(reach.origins, reach.others, strict=True)) == [(0, 1), (1, 0)]


def test_paper_rules_refuse_what_would_take_minutes():
    size = 20_000
    with pytest.raises(InputError, match="too broad"):
        paper_groups(
            csr_array((size, size)),
            np.arange(size),
            np.ones((size, 1), bool),
            gamma=2,
            ratio=0.25,
            measure="jaccard",
        )


def test_a_limited_search_keeps_the_closest():
    graph, holds = large_case()
    matches = np.flatnonzero(holds[:, 0])
    whole, limited = search(matrix(graph), matches, 3), search(matrix(graph), matches, 3, keep=5)
    for match in range(len(matches)):
        hops, closeness = whole.hops[whole.origins == match], whole.closeness[whole.origins == match]
        searched = closeness[hops <= np.sort(hops)[:5].max(initial=0)]
        assert sorted(limited.closeness[limited.origins == match]) == sorted(searched)[-5:]


def test_strongest_ranks_within_runs():
    starts, kept = strongest(np.array([0, 3, 3, 5]), np.array([0.2, 3, 1, 0.5, 0.5]), 2)
    assert (starts.tolist(), kept.tolist()) == ([0, 2, 2, 4], [1, 2, 3, 4])


def test_likeness_equals_dense_arithmetic():
    random = np.random.default_rng(0)
    counts, weights = random.poisson(0.4, (40, 25)), random.random(25)
    dense = np.log1p(counts) * weights
    dense /= np.linalg.norm(dense, axis=1, keepdims=True)
    products = dense @ dense.T
    vectors = unit_vectors(csr_array(counts), weights)
    firsts, seconds = random.integers(40, size=(2, 200))
    assert cosines(vectors, firsts, seconds) == pytest.approx(products[firsts, seconds], abs=1e-5)
    np.fill_diagonal(products, 0)
    nearest = np.where(products >= np.sort(products)[:, [-3]], products, 0)
    assert most_alike(vectors, 3).toarray() == pytest.approx(nearest, abs=1e-5)
