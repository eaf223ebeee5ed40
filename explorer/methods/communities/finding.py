"""From a query to its communities: iTopic (Li, Liu, Chen, He, Datta and Xia, 2017)."""

import numbers
from dataclasses import replace
from functools import cache, partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array, triu

from explorer.arrays import find, offsets, owners
from explorer.corpus.corpus import Corpus, check_corpus
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.phrases import MINED_TOKENS, phrases
from explorer.corpus.query import Query, parse
from explorer.errors import InputError, check_choice, check_whole
from explorer.methods.communities import words
from explorer.methods.communities.correlation import MEASURES
from explorer.methods.communities.links import LINKS, link_graph, stated_graph
from explorer.methods.communities.matching import (
    ENOUGH_WHOLE,
    find_matches,
    query_forms,
    query_terms,
    query_uses,
)
from explorer.methods.communities.matrices import entries
from explorer.methods.communities.result import Communities
from explorer.methods.communities.rules import Groups, explorer_groups, paper_groups
from explorer.progress import report

RULES = ("explorer", "paper")
MOST_HOPS = 7
MOST_MATCHES = 30_000  # who is near whom takes a bit for each pair
MOST_TOKENS = 12_000_000  # of the matches that are read


def communities(
    corpus: Corpus,
    query: str,
    *,
    gamma: int = 2,
    ratio: float = 0.25,
    links: str = "auto",
    rules: str = "explorer",
    measure: str = "jaccard",
) -> Communities:
    """The ranked communities of linked documents around a query, each with its words.

    `gamma` bounds the hops between two matches of a component, and `ratio` is the correlation that any two
    components of a network must reach, by the weighted "jaccard" or by the paper's "equation1". `links` is
    "auto", "stated", "authors", "mentions" or "similarity".

    `rules="paper"` follows the paper, which on a dense graph gives large, overlapping networks that all say
    the same. The "explorer" rules depart from it: they match the whole query, grow components along each
    match's strongest ties only, fold networks that cover the same ground, keep just the connectors that a
    community needs, size words by what sets it apart, and rank loose communities and near-copies lower.
    """
    check_corpus(corpus)
    check_whole("gamma", gamma, 0, MOST_HOPS)
    if not (isinstance(ratio, numbers.Real) and 0 <= float(ratio) <= 1):
        raise InputError(f"The correlation ratio must be from 0 to 1, not {ratio!r}.")
    check_choice("links", links, ("auto", *LINKS))
    check_choice("rules", rules, RULES)
    check_choice("measure", measure, MEASURES)
    if not query.strip():
        raise InputError("Type a word or a “quoted phrase” to see the communities around it.")
    parsed = parse(query)
    settings = {
        "gamma": int(gamma),
        "ratio": float(ratio),
        "links": links,
        "rules": rules,
        "measure": measure,
    }
    stored = corpus.index.cached(
        f"communities {corpus.key} {parsed!r} {settings}", lambda: _find(corpus, parsed, **settings)
    )
    return Communities(corpus, parsed, {"query": query, **settings}, stored)


def example_query(corpus: Corpus) -> str:
    """A query to start from: the phrase, or failing that the word, that most documents are about."""
    units, naming = phrases(corpus.index), words.vocabulary(corpus.index)["naming"]
    rows = corpus.index.sample(corpus.rows, tokens=MINED_TOKENS)
    counts = units.count(rows)
    holders = np.bincount(counts.indices, minlength=len(naming))
    # Subjects recur within a document, and stock phrases do not.
    repeats = np.bincount(counts.indices, np.minimum(counts.data, 3) - 0.9, len(naming))
    fitness = repeats * naming**8 * (holders <= max(len(rows) / 4, 1))
    if not counts.nnz:
        raise InputError("These documents hold no words to search for.")
    label = units.labels[int(np.argmax(fitness if fitness.any() else holders))]
    return f'"{label}"'


def prepare(corpus: Corpus) -> None:
    """Build the indexes that every query uses, so that the first one need not."""
    stated_graph(corpus.index)
    words.vocabulary(corpus.index)


def _find(
    corpus: Corpus, query: Query, *, gamma: int, ratio: float, links: str, rules: str, measure: str
) -> Values:
    index = corpus.index
    found = find_matches(corpus, query, partial=rules == "paper")
    notes = [f"{found.whole:,} of {len(corpus):,} documents match {query.reading}."]
    if found.absent:
        notes = [
            f"No selected document holds {' or '.join(found.absent)}. Check the spelling or try another."
        ]
    elif len(found.rows) > found.whole:
        notes = [
            f"{len(found.rows):,} of {len(corpus):,} documents hold a part of {query.reading}.",
            f"{found.whole:,} hold all of it; the others count if linked to the rest.",
        ]
    report("Linking the matches")
    asked = query_terms(index, query)
    kept = np.searchsorted(
        found.rows, np.sort(index.sample(found.rows, documents=MOST_MATCHES, tokens=MOST_TOKENS))
    )
    rows, holds = found.rows[kept], found.holds[kept]
    vectors = cache(partial(words.text_vectors, index, rows, asked))
    links, graph, kept = link_graph(corpus, rows, vectors, links, query_forms(index, query))
    rows, holds = rows[kept], holds[kept]
    # Stated links belong to one document; inferred ones were drawn for one copy of each text.
    copies = _copies(index, found.rows[: 0 if links == "stated" else None], rows)
    if len(copies):
        notes.append(f"Copies ({len(copies):,}) follow their originals and add no words.")
    if left_out := len(found.rows) - len(rows) - len(copies):
        notes.append(f"A sample of {len(found.rows) - left_out:,} was used; {left_out:,} were left out.")

    report("Finding communities")
    if rules == "paper":
        groups = paper_groups(graph, rows, holds, gamma=gamma, ratio=ratio, measure=measure)
    else:
        groups = explorer_groups(
            graph, rows, holds, vectors()[kept], gamma=gamma, ratio=ratio, measure=measure
        )
        grouped = np.flatnonzero(np.diff(groups.nodes.indptr) > 1)
        # One document is no community. It is listed as one only where there is next to nothing else to show.
        if len(grouped) and found.whole >= ENOUGH_WHOLE:
            groups = replace(groups, matches=groups.matches[grouped], nodes=groups.nodes[grouped])
    lone = np.setdiff1d(rows[holds.all(axis=1)], groups.matches.indices)
    lone = np.union1d(lone, copies[np.isin(copies[:, 0], lone), 1])
    vectors.cache_clear()
    if len(rows):
        notes += _coverage(groups, len(lone), links, gamma)
    return _with_copies(_described(corpus, graph, groups, query, rules), copies) | {
        "matches": found.rows,
        "lone": lone,
        "about": pl.DataFrame({"links": [links], "note": [" ".join(notes)]}),
    }


def _copies(index: Index, matches: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Pairs of one of `rows` and another of the `matches` that has the same text."""
    others, rows = np.setdiff1d(matches, rows, assume_unique=True), rows[np.argsort(index.original[rows])]
    places = find(index.original[rows], index.original[others])
    return np.column_stack([rows[places[places >= 0]], others[places >= 0]])


def _with_copies(found: Values, copies: np.ndarray) -> Values:
    """Each copy as one of the last matches of its original's communities, linked to that alone."""
    if not len(copies):
        return found
    members = pl.DataFrame({name: found[name] for name in ("rows", "is_match", "degrees")})
    members = members.with_columns(community=owners(found["starts"]))
    pairs = pl.DataFrame({"rows": copies[:, 0], "copy": copies[:, 1]})
    added = members.filter("is_match").join(pairs, on="rows", maintain_order="left_right")
    members = pl.concat([members, added.with_columns(rows="copy", degrees=pl.lit(1, pl.Int64)).drop("copy")])
    members = members.sort("community", ~pl.col("is_match"), maintain_order=True)
    return found | {
        "starts": offsets(np.bincount(members["community"].to_numpy(), minlength=len(found["scores"]))),
        "edges": np.concatenate([found["edges"], copies]),
        **{name: members[name].to_numpy() for name in ("rows", "is_match", "degrees")},
    }


def _coverage(groups: Groups, lone: int, links: str, gamma: int) -> list[str]:
    count, sizes = groups.nodes.shape[0], np.diff(groups.nodes.indptr)
    notes = [f"Linked by {LINKS[links]}."]
    if not count:
        notes.append(
            f"No documents within {gamma} hops of each other hold all the words. Try more hops, or OR."
        )
    elif sizes.sum() == 1:
        notes.append("A single document stands alone. Try a broader query.")
    elif sizes.max() == 1:
        notes.append(f"No two are within {gamma} hops, so each stands alone. Try more hops or other links.")
    elif count == 1:
        notes.append("They form one community (scores compare communities, so it has 0). Try a higher ratio.")
    if lone:
        thin = lone > groups.matches.nnz and links != "similarity"
        notes.append(f"In no community: {lone:,}." + " Linking by similar text would place more." * thin)
    if groups.cut_short:
        notes.append(f"The search from {groups.cut_short:,} of them stopped short of {gamma} hops.")
    return notes


def _described(corpus: Corpus, graph: csr_array, groups: Groups, query: Query, rules: str) -> Values:
    """The ranked communities as arrays that can be stored: their documents, links and words."""
    report("Scoring words")
    index, asked = corpus.index, query_terms(corpus.index, query)
    rows = np.unique(groups.nodes.indices)
    graph, nodes, matches = graph[rows][:, rows], groups.nodes[:, rows], groups.matches[:, rows]
    counts = words.word_counts(index, rows, asked)
    degrees = (nodes @ graph) * nodes
    iscores, held = degrees @ counts, nodes @ counts
    scores = words.network_scores(held, iscores)
    if rules == "paper":
        # Without links every iScore is 0, and plain counts size the words.
        weights = iscores + csr_array(nodes * (degrees.sum(axis=1) == 0)[:, None]) @ counts
    else:
        uses = query_uses(index, query, rows)
        weights = words.distinctive(index, matches, nodes, counts, uses)
        scores = scores * words.focus(matches, nodes, words.text_vectors(index, rows, asked), uses)
        scores = scores * words.novelty(weights, scores)
    order = np.lexsort((-nodes.sum(axis=1), -iscores.sum(axis=1), -scores.round(6)))
    nodes, matches, degrees = (part[order].sorted_indices() for part in (nodes, matches, degrees))

    community, node = nodes.nonzero()
    is_match, degree = entries(matches, community, node) > 0, entries(degrees, community, node)
    listed = np.lexsort((node, -degree, ~is_match, community))
    return words.clouds(index, weights, iscores, held, order) | {
        "scores": scores[order],
        "starts": nodes.indptr,
        "rows": rows[node[listed]].astype(np.int64),
        "is_match": is_match[listed],
        "degrees": degree[listed].astype(np.int64),
        "edges": rows[np.column_stack(triu(graph).nonzero())],
    }
