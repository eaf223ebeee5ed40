"""From a query to its communities: iTopic (Li, Liu, Chen, He, Datta and Xia, 2017)."""

import hashlib
import numbers
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array, triu

from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.phrases import phrases
from explorer.corpus.query import Query, parse
from explorer.errors import InputError, check_choice, check_whole
from explorer.methods.communities import words
from explorer.methods.communities.correlation import MEASURES
from explorer.methods.communities.links import LINKS, link_graph, stated_graph
from explorer.methods.communities.matching import ENOUGH_WHOLE, find_matches, query_terms, query_uses
from explorer.methods.communities.result import Communities
from explorer.methods.communities.rules import Groups, explorer_groups, paper_groups
from explorer.progress import report

RULES = ("explorer", "paper")
MOST_HOPS = 7
MOST_MATCHES = 30_000  # who is near whom takes a bit for each pair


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
    selection = hashlib.sha256(np.packbits(corpus.mask).tobytes()).hexdigest()
    stored = corpus.index.cached(
        f"communities 8 {selection} {parsed!r} {settings}", lambda: _find(corpus, parsed, **settings)
    )
    return Communities(corpus, parsed, {"query": query, **settings}, stored)


def example_query(corpus: Corpus) -> str:
    """A query to start from: the phrase, or failing that the word, that most documents are about."""
    units, naming = phrases(corpus.index), words.vocabulary(corpus.index)["naming"]
    rows = corpus.rows[:: 1 + len(corpus) // MOST_MATCHES]
    counts = units.counts[rows]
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
        notes.append(f"{len(found.rows) - found.whole:,} more hold a part, and count if linked to the rest.")
    report("Linking the matches")
    asked = query_terms(index, query)
    kept = np.linspace(0, len(found.rows) - 1, min(len(found.rows), MOST_MATCHES)).astype(np.int64)
    if len(kept) < len(found.rows):
        notes.append(
            f"An even sample of {len(kept):,} was used; {len(found.rows) - len(kept):,} were left out."
        )
    rows, holds = found.rows[kept], found.holds[kept]
    vectors = words.text_vectors(index, rows, asked)
    links, graph, kept = link_graph(corpus, rows, vectors, links)
    if len(kept) < len(rows):
        notes.append(f"Copies count once ({len(rows) - len(kept):,} set aside).")
        rows, holds, vectors = rows[kept], holds[kept], vectors[kept]

    report("Finding communities")
    if rules == "paper":
        groups = paper_groups(graph, rows, holds, gamma=gamma, ratio=ratio, measure=measure)
    else:
        groups = explorer_groups(graph, rows, holds, vectors, gamma=gamma, ratio=ratio, measure=measure)
        grouped = np.flatnonzero(np.diff(groups.nodes.indptr) > 1)
        # One document is no community. It is listed as one only where there is next to nothing else to show.
        if len(grouped) and found.whole >= ENOUGH_WHOLE:
            groups = replace(groups, matches=groups.matches[grouped], nodes=groups.nodes[grouped])
    lone = np.setdiff1d(rows[holds.all(axis=1)], groups.matches.indices)
    if len(rows):
        notes += _coverage(groups, len(lone), links, gamma)
    return _described(corpus, graph, groups, query, rules) | {
        "lone": lone,
        "about": pl.DataFrame({"links": [links], "note": [" ".join(notes)]}),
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
    iscores = degrees @ counts
    scores = words.network_scores(nodes, counts, iscores)
    if rules == "paper":
        # Without links every iScore is 0, and plain counts size the words.
        weights = iscores + (nodes @ counts) * (degrees.sum(axis=1) == 0)[:, None]
    else:
        uses = query_uses(index, query, rows)
        weights = words.distinctive(index, matches, nodes, counts, uses)
        scores = scores * words.focus(matches, nodes, words.text_vectors(index, rows, asked), uses)
        scores = scores * words.novelty(weights, scores)
    order = np.lexsort((-nodes.sum(axis=1), -iscores.sum(axis=1), -scores.round(6)))
    nodes, matches, degrees = nodes[order], matches[order], degrees[order]

    community, node = nodes.nonzero()
    is_match, degree = words.entries(matches, community, node) > 0, words.entries(degrees, community, node)
    listed = np.lexsort((node, -degree, ~is_match, community))
    return words.word_tables(index, csr_array(weights)[order], iscores[order], nodes @ counts.sign()) | {
        "scores": scores[order],
        "starts": nodes.indptr,
        "rows": rows[node[listed]].astype(np.int64),
        "is_match": is_match[listed],
        "degrees": degree[listed].astype(np.int64),
        "edges": rows[np.column_stack(triu(graph).nonzero())],
    }
