"""The graph of a corpus. Stated links span the corpus; inferred ones are drawn between a query's matches."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from explorer.arrays import owners, row_cells
from explorer.corpus.corpus import Corpus
from explorer.corpus.index import Index
from explorer.corpus.links import citations
from explorer.corpus.weighting import rarity, unit_vectors
from explorer.errors import InputError
from explorer.methods.communities.matching import find_forms
from explorer.methods.communities.matrices import incidence, strongest
from explorer.methods.communities.vectors import cosines, most_alike
from explorer.text.words import Kind

LINKS = {
    "stated": "the citations or links in the file",
    "authors": "shared authors",
    "mentions": "replies and mentions",
    "similarity": "shared names and similar text",
}
LEAST_STATED = 0.2  # the share of matches that must have a stated link for these to be used unasked
LEAST_INFERRED = 0.5  # the same for authors and mentions
NEIGHBOURS = 10
CANDIDATES = 50  # of those that share a name, the ones whose text is compared
LEAST_SIMILARITY = 0.08  # unrelated texts come about this close by chance


def link_graph(
    corpus: Corpus, matches: np.ndarray, vectors: Callable[[], csr_array], links: str, asked: np.ndarray
) -> tuple[str, csr_array, np.ndarray]:
    """The kind of links, their graph over the rows, and which of the matches are in it.

    "auto" takes the first kind that links enough matches. Links are inferred for one copy of each text only,
    or the copies of one story would make a community. The `asked` forms, the query's own, link nothing.
    """
    index = corpus.index
    if links == "stated" and not stated_graph(index).nnz:
        raise InputError(
            "These documents do not link to each other. "
            "Import a links column or an edge list, or choose other links."
        )
    if links == "authors" and not index.table["authors"].list.len().sum():
        raise InputError("These documents have no authors. Choose other links.")
    stated = _within(stated_graph(index), corpus.mask)
    if (
        links == "stated"
        or not len(matches)
        or (links == "auto" and _linked(stated, matches) >= LEAST_STATED)
    ):
        return "stated", stated, np.arange(len(matches))

    kept = np.searchsorted(matches, corpus.only(matches, "").distinct_rows)
    matches = matches[kept]
    authors = _authors(index, matches)
    # Only co-authors chain documents into groups; one byline each would just list the writers.
    co_written = authors["match"].unique_counts().gt(1).sum() / len(matches)
    if links == "authors" or (links == "auto" and co_written >= LEAST_INFERRED):
        graph = _over_rows(_sharing(authors, vectors()[kept]), matches, index.size)
        if links == "authors" or _linked(graph, matches) >= LEAST_INFERRED:
            return "authors", graph, kept
    if links in ("auto", "mentions"):
        pairs = _mentions(index, matches, authors, vectors()[kept], asked)
        graph = (stated + _over_rows(pairs, matches, index.size)).sign()
        if links == "mentions" or _linked(graph, matches) >= LEAST_INFERRED:
            return "mentions", graph, kept
    return (
        "similarity",
        _over_rows(_similar(index, matches, vectors()[kept], asked), matches, index.size),
        kept,
    )


@lru_cache(maxsize=2)
def stated_graph(index: Index) -> csr_array:
    """The links of the `links` column and of edge lists, without direction."""

    def build() -> dict[str, np.ndarray]:
        graph = _undirected(*citations(index), index.size)
        return {
            "starts": graph.indptr.astype(np.int32),
            "ends": graph.indices.astype(np.int32),
            "ones": graph.data,
        }

    stored = index.cached("link graph", build, by_words=False)
    return csr_array((stored["ones"], stored["ends"], stored["starts"]), shape=(index.size,) * 2)


def _linked(graph: csr_array, matches: np.ndarray) -> float:
    return float(np.mean(graph.indptr[matches + 1] > graph.indptr[matches]))


def _undirected(firsts: np.ndarray, seconds: np.ndarray, size: int) -> csr_array:
    ends = np.stack([firsts, seconds])[:, firsts != seconds]
    return incidence(ends.ravel(), ends[::-1].ravel(), (size, size))


def _over_rows(pairs: csr_array, matches: np.ndarray, size: int) -> csr_array:
    firsts, seconds = pairs.nonzero()
    return _undirected(matches[firsts], matches[seconds], size)


def _within(graph: csr_array, mask: np.ndarray) -> csr_array:
    if mask.all():
        return graph
    kept = mask[graph.indices] & np.repeat(mask, np.diff(graph.indptr))
    graph = csr_array((kept, graph.indices.copy(), graph.indptr.copy()), shape=graph.shape)
    graph.eliminate_zeros()
    return graph.astype(np.float32)


def _authors(index: Index, matches: np.ndarray) -> pl.DataFrame:
    listed = pl.DataFrame({"match": np.arange(len(matches)), "name": index.table["authors"].gather(matches)})
    return listed.explode("name").drop_nulls().with_columns(_plain_name())


def _plain_name() -> pl.Expr:
    return pl.col("name").str.to_lowercase().str.strip_prefix("@")


def _sharing(named: pl.DataFrame, vectors: csr_array) -> csr_array:
    """Each match with those that share most of its names, rare names counting more; of equals, the most alike."""
    names, size = named["name"].rank("dense").to_numpy(), vectors.shape[0]
    held = incidence(named["match"].to_numpy(), names, (size, names.max(initial=0) + 1))
    shared = most_alike(unit_vectors(held, rarity(held.sum(axis=0), size)), CANDIDATES)
    firsts, seconds = owners(shared.indptr), shared.indices
    strength = shared.data * (1 + cosines(vectors, firsts, seconds) / 100)
    _, best = strongest(shared.indptr, strength, NEIGHBOURS, ties=(seconds - firsts) % size)
    return incidence(firsts[best], seconds[best], (size, size))


def _mentions(
    index: Index, matches: np.ndarray, authors: pl.DataFrame, vectors: csr_array, asked: np.ndarray
) -> csr_array:
    """Link a post to those that mention the same accounts, and to those accounts' posts nearest in time."""
    posts, handles = find_forms(index, matches, (index.form_kinds == Kind.HANDLE) & ~asked)
    mentions = pl.DataFrame({"match": posts, "name": index.forms.gather(handles)}).with_columns(_plain_name())

    def dated(named: pl.DataFrame) -> pl.DataFrame:
        days = index.days[matches[named["match"].to_numpy()]].astype(np.int64)
        return named.with_columns(day=days).sort("day", "match")

    answered = dated(mentions).join_asof(
        dated(authors), on="day", by="name", strategy="nearest", check_sortedness=False
    )
    pairs = answered.select("match", "match_right").drop_nulls().to_numpy()
    return _sharing(mentions, vectors) + incidence(pairs[:, 0], pairs[:, 1], (len(matches),) * 2)


def _similar(index: Index, matches: np.ndarray, vectors: csr_array, asked: np.ndarray) -> csr_array:
    names = index.names
    holders, mentions = row_cells(names.document_mentions, matches)
    entities, starts = names.entities[mentions], names.starts[mentions]
    is_asked = asked[index.tokens[starts]] & asked[index.tokens[starts + names.lengths[mentions] - 1]]
    kept = ~np.isin(entities, entities[is_asked])
    places = holders[kept], entities[kept]
    counts = csr_array((np.ones(len(places[0]), np.float32), places), shape=(len(matches), len(names.labels)))
    named = unit_vectors(counts, rarity(counts.sign().sum(axis=0), len(matches)))
    # Names add a quarter to what the words say; most of them are among those words too.
    alike = most_alike(hstack([vectors, named / 2], format="csr", dtype=np.float32), NEIGHBOURS)
    return alike >= LEAST_SIMILARITY
