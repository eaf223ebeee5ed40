"""The words of communities: their influence (equation 3), what sets each community apart, and the ranking."""

from functools import lru_cache

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from explorer.arrays import offsets, owners, places_in_groups, row_cells
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.phrases import MINED_TOKENS, phrases
from explorer.corpus.weighting import rarity, unit_vectors
from explorer.corpus.wordclasses import WordClass, term_shares
from explorer.methods.communities.matrices import entries, incidence, strongest
from explorer.methods.communities.vectors import LEAST_LIKENESS
from explorer.text.languages import language

CLOUD_WORDS = 40
CHART_WORDS = 20
COMPARED_CLOUDS = 200
TOPIC_WORDS = 10
TOPIC_SHARE = 0.05  # of a word's influence that must lie in a cloud for it to be a topic there
CONNECTOR_SAY = 0.2  # what a connector's words count for in a cloud, beside a match's
DOUBT = 6  # unrelated documents imagined in each community, since a few agree too easily
# How well a word names a subject.
NAMING = {
    WordClass.NOUN: 1,
    WordClass.PROPER: 1,
    WordClass.ADJECTIVE: 0.5,
    WordClass.VERB: 0.2,
    WordClass.OTHER: 0.1,
}
PHRASE_NAMING = 1.5


@lru_cache(maxsize=2)
def vocabulary(index: Index) -> Values:
    """Each word's or phrase's presence in a sample of so many `documents`, and its worth as a name."""

    def build() -> Values:
        units = phrases(index)
        naming = np.append(term_shares(index) @ np.array([NAMING[kind] for kind in WordClass]), 1)
        first, last = (naming[terms[len(index.terms) :]] for terms in units.ends)
        counts = units.count(index.sample(np.arange(index.size), tokens=MINED_TOKENS))
        return {
            "documents": np.array(counts.shape[:1]),
            "presence": np.bincount(counts.indices, _present(counts.data), counts.shape[1]) / counts.shape[0],
            # A phrase names well if it ends in a noun and does not open with a verb.
            "naming": np.concatenate([naming[:-1], PHRASE_NAMING * last * np.minimum(1, 2 * first)]),
        }

    return index.cached("community vocabulary", build)


def text_vectors(index: Index, rows: np.ndarray, asked: np.ndarray) -> csr_array:
    """TF-IDF vectors without the `asked` terms, which all matches share."""
    return unit_vectors(index.term_counts[rows], rarity(index.term_spread, index.size) * ~asked)


def word_counts(index: Index, rows: np.ndarray, asked: np.ndarray) -> csr_array:
    """Rows by words and phrases, without the `asked` terms. A phrase that holds one counts as its rest."""
    units, size = phrases(index), len(phrases(index).labels)
    touched = np.unique(np.searchsorted(units.term_starts, np.flatnonzero(asked[units.terms]), "right") - 1)
    changed = []
    for unit in touched.tolist():
        rest = [term for term in units.terms_of(unit) if not asked[term]]
        # What is left may be a phrase itself. Otherwise each of its words counts, but "White" is no White House.
        whole = units.unit_of(rest)
        is_name = not language(index.language).capitalises_nouns and units.labels[unit].istitle()
        if not is_name or (len(rest) > 1 and whole is not None):
            changed += [(unit, part) for part in (rest if whole is None else [whole])]
    unchanged = np.delete(np.arange(size, dtype=np.int32), touched)
    ends = (np.concatenate([end, unchanged]) for end in np.array(changed, np.int32).reshape(-1, 2).T)
    return units.count(rows, columns=incidence(next(ends), next(ends), (size, size)))


def network_scores(held: csr_array, iscores: csr_array) -> np.ndarray:
    """Equation 4: iScores, each weighted by how few communities hold its word. `held` counts their words."""
    return iscores @ np.log(max(held.shape[0], 1) / np.maximum(_spread(held), 1))


def _spread(held: csr_array) -> np.ndarray:
    return np.bincount(held.indices, minlength=held.shape[1])


def focus(matches: csr_array, nodes: csr_array, vectors: csr_array, uses: np.ndarray) -> np.ndarray:
    """How much each community's matches resemble each other, dwell on the query and do without connectors.

    The best community has 1.
    """
    sizes = matches.sum(axis=1)
    # The mean cosine over pairs follows from the length of the vectors' sum.
    products = _squares(matches @ vectors) - matches @ _squares(vectors)
    cohesion = (np.maximum(products, 0) + LEAST_LIKENESS) / (sizes + DOUBT) ** 2
    dwelling = matches @ _present(np.maximum(uses, 1)) / sizes
    both = cohesion * dwelling**2 * sizes / nodes.sum(axis=1)
    return both / both.max(initial=1e-12)


def novelty(weights: csr_array, scores: np.ndarray) -> np.ndarray:
    """1 for a cloud unlike all that score higher, and near 0 for a near-copy of one."""
    leading = np.argsort(-scores, kind="stable")[:COMPARED_CLOUDS]
    products = (weights[leading] @ weights[leading].T).toarray()
    squared_cosines = products**2 / np.maximum(np.outer(products.diagonal(), products.diagonal()), 1e-30)
    new = np.ones(len(scores))
    new[leading] = (1 - np.tril(squared_cosines, -1).max(axis=1, initial=0)) ** 2
    return new


def distinctive(
    index: Index, matches: csr_array, nodes: csr_array, counts: csr_array, uses: np.ndarray
) -> csr_array:
    """Communities by words: how much more a word is used here than in the others and in the corpus."""
    known = vocabulary(index)
    present = _with_values(counts, _present(counts.data))
    voices = CONNECTOR_SAY * nodes + (1 - CONNECTOR_SAY) * matches
    # A document that dwells on the query says more than one that mentions it in passing.
    say = csr_array(voices * (_present(np.maximum(uses, 1)) / _present(np.ones(1))))
    used, sizes = (say @ present).tocoo(), say.sum(axis=1)
    community, word = used.coords
    here = used.data / sizes[community]
    elsewhere = (used.sum(axis=0)[word] - used.data) / np.maximum(sizes.sum() - sizes[community], 1)
    expected = (elsewhere + known["presence"][word]) / 2 + 1 / known["documents"][0]
    # One document's pet word says nothing about a group.
    holders = entries(
        (voices @ _with_values(counts, np.ones_like(counts.data))).sorted_indices(), community, word
    )
    shared = np.maximum(1 - 1 / holders, 0.1) ** 1.5
    weights = here * shared * np.maximum(np.log(here / expected), 0.1) ** 1.5 * known["naming"][word]
    return _without_echoes(index, csr_array((weights, (community, word)), shape=used.shape))


def _without_echoes(index: Index, weights: csr_array) -> csr_array:
    """Halve a word for each heavier one that holds it or is part of it: Merkel, Angela Merkel."""
    starts, kept = strongest(weights.indptr, weights.data, 2 * CLOUD_WORDS)
    community, word, units = owners(starts), weights.indices[kept], phrases(index)
    entry, places = row_cells(units.term_starts, word)
    lengths = np.bincount(entry, minlength=len(word))
    keys = community[entry].astype(np.int64) * len(index.terms) + units.terms[places]
    distinct, columns = np.unique(keys, return_inverse=True)
    parts = incidence(entry, columns, (len(word), len(distinct)))
    shared = (parts @ parts.T).tocoo()
    is_echo = (shared.col < shared.row) & (
        shared.data == np.minimum(lengths[shared.row], lengths[shared.col])
    )
    echoes = np.bincount(shared.row[is_echo], minlength=len(word))
    return csr_array((weights.data[kept] * 0.5**echoes, (community, word)), shape=weights.shape)


def clouds(
    index: Index, weights: csr_array, iscores: csr_array, held: csr_array, order: np.ndarray
) -> Values:
    """The communities' largest words, in `order`: their iScores there and in all, and how many hold them."""
    starts, kept = strongest(weights.indptr, weights.data, CLOUD_WORDS, ties=weights.indices)
    community, places = row_cells(starts, order)
    kept, starts = kept[places], offsets(np.diff(starts)[order])
    word = weights.indices[kept]
    table = {
        "word": phrases(index).labels.gather(word),
        "unit": word,
        "weight": weights.data[kept].astype(float),
        "iscore": entries(iscores, order[community], word),
        "total": iscores.sum(axis=0)[word],
        "communities": _spread(held)[word],
    }
    return {"word_starts": starts, "words": pl.DataFrame(table)}


def chart_topics(clouds: Values, score: str, beside: str) -> pl.DataFrame:
    """The topics with the most influence: by "total" over all communities, or by "iscore" in a single one."""
    community = owners(clouds["word_starts"])
    # Only the largest words of clouds are topics, or both charts would read "data, method".
    topics = (
        clouds["words"]
        .with_columns(community=community + 1)
        .filter(
            places_in_groups(community) < TOPIC_WORDS,
            pl.col("iscore") > 0,
            pl.col("iscore") >= TOPIC_SHARE * pl.col("total"),
        )
    )
    ranked = topics.sort(score, descending=True, maintain_order=True).filter(
        pl.col("word").is_first_distinct()
    )
    return ranked.head(CHART_WORDS).select("word", pl.col(score).alias("iscore"), beside)


def _with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    """SciPy's own element-wise methods sort every row first."""
    return csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _squares(matrix: csr_array) -> np.ndarray:
    return _with_values(matrix, matrix.data**2).sum(axis=1)


def _present(counts: np.ndarray) -> np.ndarray:
    """How far a document is about a word: a third for one use, and towards 1 for many."""
    return counts / (counts + np.float32(2))
