from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.errors import InputError
from explorer.methods.keywords.degeneracy import core_numbers, truss_numbers
from explorer.methods.keywords.graph import word_graph
from explorer.methods.keywords.rules import DECOMPOSITIONS, RULES, Hierarchy, elbows

POSTER = (
    "mathemat aspect computer-aid share trade problem statist analysi share price probabilist characterist "
    "price seri method mathemat model price seri probabilist characterist"
)
MAIN_CORE = {"mathemat", "price", "probabilist", "characterist", "seri", "method", "model"}

quick = settings(derandomize=True, deadline=None, max_examples=40)
texts = st.lists(st.lists(st.integers(0, 11), max_size=30), max_size=4)
windows = st.integers(2, 40)


def graph_of(documents, window):
    terms = np.array([term for document in documents for term in document], int)
    owners = np.repeat(np.arange(len(documents)), np.array([len(document) for document in documents], int))
    return word_graph(terms, owners, window=window)


def poster(decomposition):
    words, terms = np.unique(POSTER.split(), return_inverse=True)
    graph = graph_of([terms], 8)
    return Hierarchy(graph, decomposition), words[graph.terms]


def random_graph(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(int(rng.integers(1, 40)), rng.uniform(0.02, 0.8), seed=seed)
    nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 6)) for edge in graph.edges}, "weight")
    adjacency = nx.to_scipy_sparse_array(graph, dtype=np.int32)
    adjacency.indices, adjacency.indptr = adjacency.indices.astype("i4"), adjacency.indptr.astype("i4")
    return graph, adjacency


def test_poster_graph_and_cores():
    hierarchy, words = poster("weighted")
    assert (len(words), hierarchy.graph.adjacency.nnz // 2) == (14, 70)
    assert dict(zip(words, hierarchy.numbers, strict=True)) == (
        dict.fromkeys(MAIN_CORE, 11)
        | {"share": 10, "aspect": 8, "computer-aid": 8}
        | dict.fromkeys(["trade", "problem", "statist", "analysi"], 9)
    )
    assert hierarchy.levels.densities == pytest.approx([1, 0.9643, 0.8485, 0.7692], abs=1e-4)


def test_poster_corerank():
    hierarchy, words = poster("weighted")
    ranking = hierarchy.ranking("crp")
    assert list(words[ranking][:5]) == ["mathemat", "price", "analysi", "share", "probabilist"]
    scores = [128, 120, 119, 118, 112, 112, 108, 97, 97, 94, 85, 76, 66, 65]
    assert list(hierarchy.corerank[ranking]) == scores


def test_poster_rules():
    hierarchy, words = poster("weighted")
    assert set(words[hierarchy.kept("main")]) == MAIN_CORE
    assert set(words[hierarchy.kept("dens")]) == MAIN_CORE | {"share"}
    assert set(words[~hierarchy.kept("inf")]) == {"aspect", "computer-aid"}
    assert [hierarchy.kept(rule).sum() for rule in ("crp", "cre", "trp")] == [5, 10, 5]
    assert set(words[hierarchy.kept("tre")]) == {"price", "share"}
    assert hierarchy.kept("crp", count=3).sum() == 3


def test_poster_trusses():
    hierarchy, words = poster("truss")
    assert set(words[hierarchy.numbers == 7]) == {"model"}
    assert set(words[hierarchy.numbers == 8]) == {"aspect", "computer-aid", "seri", "method"}
    assert (hierarchy.numbers == 9).sum() == 9


@pytest.mark.parametrize("seed", range(25))
def test_core_and_truss_numbers_agree_with_networkx(seed):
    graph, adjacency = random_graph(seed)
    assert dict(enumerate(core_numbers(adjacency))) == nx.core_number(graph)
    expected, k = dict.fromkeys(graph, 0), 2
    while graph := nx.k_truss(graph, k):
        expected |= dict.fromkeys(graph, k)
        k += 1
    assert dict(enumerate(truss_numbers(adjacency))) == expected


@pytest.mark.parametrize("seed", range(25))
def test_weighted_cores_agree_with_removing_the_weakest_node(seed):
    graph, adjacency = random_graph(seed)
    expected, level = {}, 0
    while graph:
        node, strength = min(graph.degree(weight="weight"), key=lambda pair: pair[1])
        expected[node] = level = max(level, strength)
        graph.remove_node(node)
    assert dict(enumerate(core_numbers(adjacency, weighted=True))) == expected


@quick
@given(texts, windows)
def test_edges_count_the_pairs_inside_a_window(documents, window):
    expected = Counter()
    for row, document in enumerate(documents):
        for (i, one), (j, other) in combinations(enumerate(document), 2):
            if j - i < window and one != other:
                expected.update([((row, one), (row, other)), ((row, other), (row, one))])
    graph = graph_of(documents, window)
    nodes = list(zip(graph.documents, graph.terms, strict=True))
    assert {(nodes[a], nodes[b]): n for (a, b), n in graph.adjacency.todok().items()} == expected


@quick
@given(texts, windows, st.sampled_from(list(DECOMPOSITIONS)))
def test_a_batch_gives_what_each_document_gives_alone(documents, window, decomposition):
    together = Hierarchy(graph_of(documents, window), decomposition)
    alone = [Hierarchy(graph_of([document], window), decomposition) for document in documents]
    for rule in RULES:
        assert list(together.kept(rule)) == [kept for each in alone for kept in each.kept(rule)]
        assert all(each.kept(rule).any() for each in alone if len(each.numbers))


@quick
@given(st.lists(st.integers(0, 11), min_size=1, max_size=30), windows)
def test_textrank_agrees_with_networkx(document, window):
    graph = graph_of([document], window)
    expected = nx.pagerank(nx.from_scipy_sparse_array(graph.adjacency), tol=1e-9, max_iter=500)
    assert Hierarchy(graph, "core").textrank == pytest.approx(list(expected.values()), abs=1e-3)


def test_a_truss_that_would_take_hours_is_refused():
    star = graph_of([[term for leaf in range(1, 150_000) for term in (0, leaf)]], 2)
    with pytest.raises(InputError, match="too long for K-truss"):
        truss_numbers(star.adjacency)


def test_the_elbow_lies_on_either_side_of_the_chord_and_the_first_tie_wins():
    curves = [[9, 3, 2, 1], [9, 8, 7, 1], [4, 2, 2, 0], [5, 1]]
    groups = np.repeat(np.arange(4), [4, 4, 4, 2])
    assert list(elbows(np.concatenate(curves), groups)[[0, 4, 8, 12]]) == [1, 2, 1, 0]
