"""Communities: what the first page holds, purity beside Louvain, shingling's recall, and speed."""

from collections import Counter
from functools import partial
from itertools import combinations, count
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
from scipy.sparse import triu

from benchmarks import communities_plain as plain
from benchmarks.harness import Timing, fresh_corpus, main, print_table, timed
from explorer.corpus.patterns import patterns
from explorer.corpus.query import parse
from explorer.methods.communities import communities, prepare
from explorer.methods.communities.components import components, nearest_first
from explorer.methods.communities.correlation import shingles, surroundings
from explorer.methods.communities.links import stated_graph
from explorer.methods.communities.matching import find_matches, query_terms
from explorer.methods.communities.reach import search, with_paths
from explorer.methods.communities.rules import paper_groups
from explorer.methods.communities.words import network_scores, word_counts

QUERIES = (
    "volume rendering",
    "graph layout",
    "uncertainty",
    "flow",
    "text",
    "machine learning",
    "color",
    "interaction",
    "time series",
    "visualization",
)
PLAIN_QUERIES = (
    "volume rendering",
    "graph layout",
    "flow",
    "interaction",
)  # networkx takes minutes on broad ones
_runs = count(1)


def uncached(corpus, query, **options) -> Timing:
    """A query's time. Each run's ratio differs by a hair, so that none is read back from the cache."""

    def ask():
        patterns.cache_clear()
        return communities(corpus, query, ratio=0.25 - next(_runs) * 1e-12, **options)

    return timed(ask, repeats=2)


def overlap(groups) -> float:
    return max((len(a & b) / len(a | b) for a, b in combinations(map(set, groups), 2)), default=0.0)


def first_pages(corpus) -> None:
    rows = []
    for query in QUERIES:
        timing = uncached(corpus, query)
        found = list(timing.value)
        page, matches = found[:6], sum(c.match_count for c in found) + len(timing.value.lone)
        rows.append(
            {
                "query": query,
                "matches": matches,
                "communities": len(found),
                "sizes": f"{min(len(c.rows) for c in page)}–{max(len(c.rows) for c in page)}",
                "largest share": max(c.match_count for c in page) / matches,
                "shared papers": overlap(c.rows for c in page),
                "shared words": overlap(c.words["word"].head(10) for c in page),
                "seconds": timing.seconds,
                "CPU seconds": timing.cpu_seconds,
                "first page": "; ".join(", ".join(c.words["word"].head(2)) for c in page),
            }
        )
    print_table(
        "First pages on vispub (shared: the highest Jaccard of two communities; words: their top ten)", rows
    )
    rows = [
        {"query": query}
        | {f"gamma {gamma}": uncached(corpus, query, gamma=gamma).cpu_seconds for gamma in range(8)}
        for query in ("volume rendering", "visualization")
    ]
    print_table("CPU seconds at each hop number", rows)


def paper_scores(graph, found, counts) -> np.ndarray:
    """Just the work that networkx is asked for: no reading of the query, no clouds and no cache."""
    nodes = paper_groups(graph, found.rows, found.holds, gamma=2, ratio=0.25, measure="jaccard").nodes
    return network_scores(nodes @ counts, ((nodes @ graph) * nodes) @ counts)


def against_networkx(corpus) -> None:
    index, rows = corpus.index, []
    graph = nx.from_scipy_sparse_array(stated_graph(index))
    for query in PLAIN_QUERIES:
        found = find_matches(corpus, parse(query), partial=True)
        holds = {
            row: set(np.flatnonzero(own)) for row, own in zip(found.rows.tolist(), found.holds, strict=True)
        }
        table = word_counts(index, corpus.rows, query_terms(index, parse(query)))
        listed = table.tolil()
        counts = [dict(zip(*row, strict=True)) for row in zip(listed.rows, listed.data, strict=True)]
        keywords = range(found.holds.shape[1])
        slow = timed(partial(plain.communities, graph, holds, keywords, counts.__getitem__))
        ours = uncached(corpus, query, rules="paper")
        core = timed(partial(paper_scores, stated_graph(index), found, table), repeats=3)
        same = sorted(sorted(c.rows.tolist()) for c in ours.value) == sorted(nodes for _, nodes in slow.value)
        same &= np.allclose([c.score for c in ours.value], [score for score, _ in slow.value])
        rows.append(
            {
                "query": query,
                "networks": len(ours.value),
                "same result": bool(same),
                "networkx s": slow.cpu_seconds,
                "same work s": core.cpu_seconds,
                "times faster": round(slow.cpu_seconds / core.cpu_seconds),
                "whole query s": ours.cpu_seconds,
                "whole query, times faster": round(slow.cpu_seconds / ours.cpu_seconds),
                "first page's shared papers": overlap(c.rows for c in list(ours.value)[:6]),
            }
        )
    print_table("The paper's rules, beside plain networkx given its matches and word counts (CPU time)", rows)


def shingle_recall(corpus) -> None:
    graph, rows = stated_graph(corpus.index), []
    for query in ("volume rendering", "graph layout", "interaction"):
        found = find_matches(corpus, parse(query), partial=True)
        reach = search(graph, found.rows, 2)
        weights = surroundings(
            graph, with_paths(reach, components(reach, found.holds, *nearest_first(reach)))
        )
        dense = weights.toarray()
        tokens = np.hstack([dense >= 1, dense == 2]).astype(np.float32)
        shared = tokens @ tokens.T
        jaccard = np.triu(shared / (np.add.outer(shared.diagonal(), shared.diagonal()) - shared), 1)
        row = {"query": query, "components": len(dense), "exact pairs at 0.25": int((jaccard >= 0.25).sum())}
        for ratio in (0.1, 0.25, 0.5):
            keys = shingles(weights, ratio)
            row[f"recall at {ratio}"] = float(((keys @ keys.T).toarray() > 0)[jaccard >= ratio].mean())
        rows.append(row)
    print_table("Shingling's recall of the exact pairs", rows)


def purity(corpus) -> None:
    """Over the 30 commonest words. Communities of one paper are pure for nothing, so they do not count."""
    index = corpus.index
    labels, graph = index.table["label"].to_numpy(), stated_graph(index)
    totals: dict[str, Counter] = {}

    def add(name, groups):
        groups = [group for group in groups if len(group) > 1]
        pure = sum(max(Counter(labels[group]).values()) for group in groups)
        totals.setdefault(name, Counter()).update(
            communities=len(groups), papers=sum(map(len, groups)), pure=pure
        )

    for term in np.argsort(-np.bincount(index.term_counts.indices), kind="stable")[:30].tolist():
        query = f'"{index.terms[term]}"'
        rows = corpus.where(query=query).rows
        among = nx.from_scipy_sparse_array(graph[rows][:, rows])
        among.remove_nodes_from(list(nx.isolates(among)))
        linked = rows[list(among)]
        ours = [community.matches for community in communities(corpus, query, links="stated")]
        same_papers = [group for group in (np.intersect1d(group, linked) for group in ours) if len(group) > 1]
        partitions = [
            [
                rows[list(group)]
                for group in nx.community.louvain_communities(among, resolution=resolution, seed=0)
            ]
            for resolution in (1, 0.5, 0.75, 1.25, 1.5, 2, 3, 4)
        ]
        add("Explorer", ours)
        add("Louvain", partitions[0])
        add("Explorer, on the papers that Louvain groups", same_papers)
        add(
            "Louvain, at the nearest number of communities",
            min(partitions, key=lambda p: abs(len(p) - len(same_papers))),
        )
    rows = [
        {
            "method": name,
            "communities": t["communities"],
            "papers": t["papers"],
            "purity": f"{t['pure'] / t['papers']:.4f}",
        }
        for name, t in totals.items()
    ]
    print_table("Label purity on CiteSeer M10, over 30 queries", rows)


def generated_papers(size: int = 1_000_000, references: int = 5, matches: int = 5_000) -> pl.DataFrame:
    """Papers in 200 fields. Each cites earlier ones, early ones most, nine times in ten in its own field."""
    random, fields = np.random.default_rng(0), 200
    rows = np.arange(size)
    cited = (rows[:, None] * random.random((size, references)) ** 3).astype(np.int64)
    cited = np.where(random.random(cited.shape) < 0.9, cited - cited % fields + rows[:, None] % fields, cited)
    letters = random.choice(list("bcdfgklmnprtvz"), (20_000, 4))
    vocabulary = pl.Series([f"{a}a{b}o{c}u{d}" for a, b, c, d in letters])
    words = (random.zipf(1.3, (size, 10)) + (rows[:, None] % fields) * 100 * (np.arange(10) % 2)) % len(
        vocabulary
    )
    matching = np.isin(rows, random.choice(rows[rows % fields < 10], matches, replace=False))
    columns = [pl.lit(vocabulary.gather(column)) for column in words.T]
    return pl.DataFrame({"id": rows.astype(str), "links": cited}).with_columns(
        pl.col("links").cast(pl.List(pl.String)),
        text=pl.concat_str(
            *columns, pl.when(pl.Series(matching)).then(pl.lit("needle")), separator=" ", ignore_nulls=True
        ),
    )


def million() -> None:
    with fresh_corpus(generated_papers(), language="en") as corpus:
        indexing = timed(lambda: prepare(corpus))
        rows = []
        for options in ({}, {"gamma": 7}, {"rules": "paper"}):
            timing = uncached(corpus, "needle", **options)
            row = {"options": options or "default", "communities": len(timing.value)}
            rows.append(row | {"seconds": timing.seconds, "CPU seconds": timing.cpu_seconds})
        links = triu(stated_graph(corpus.index)).nnz
    print_table(
        f"5,000 matches among a million papers with {links:,} links (indexes: {indexing.seconds:.0f} s)", rows
    )


def run(data: Path) -> None:
    with fresh_corpus(data / "citations_vispub.parquet") as corpus:
        prepare(corpus)
        against_networkx(corpus)
        first_pages(corpus)
        shingle_recall(corpus)
    with fresh_corpus(data / "citations_citeseer_m10.parquet") as corpus:
        purity(corpus)
    million()


if __name__ == "__main__":
    main(run)
