"""What can be learnt before any category is named: vectors for documents and phrases, and kappa.

It is learnt once per corpus and stored. Two departures from the paper make it work on small corpora: the
vectors start from an SVD of the documents, and the reported kappa is estimated in closed form.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from explorer.arrays import best, offsets, ranges
from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.phrases import phrases
from explorer.errors import InputError
from explorer.methods.categories.kernel import read_documents
from explorer.progress import report

DIMENSIONS = 64
EPOCHS = 2
RATE = 0.01
SUBSAMPLING = 1e-3
MOST_DOCUMENTS = 100_000  # a larger corpus is learnt from a sample, and assigned whole
MOST_TOKENS = 5_000_000
MOST_WORDS = 80_000
SMALL_CORPUS = 200  # documents; below it copies and rare words are all that there is to learn from
POOL_SIZE = 2**18


@dataclass(frozen=True, eq=False)
class Space:
    index: Index
    text_keys: np.ndarray  # for each row of the corpus, a hash of its words
    rows: np.ndarray  # the documents that were learnt from
    terms: np.ndarray  # those that are common enough to tell documents apart, ascending
    rarity: np.ndarray  # their inverse document frequency
    layout: np.ndarray  # `rows` on the SVD's axes
    units: np.ndarray  # the words and phrases that have a vector, ascending
    frequencies: np.ndarray  # how many of `rows` hold each
    kappa: np.ndarray
    stream: np.ndarray  # `rows` as positions in `units`, with the commonest words thinned
    starts: np.ndarray
    words: np.ndarray  # the kernel's parameters from here on
    strengths: np.ndarray
    contexts: np.ndarray
    documents: np.ndarray

    @cached_property
    def features(self) -> csr_array:
        return self.features_of(self.rows)

    def features_of(self, rows: np.ndarray) -> csr_array:
        return _tf_idf(self.index.term_counts[rows][:, self.terms], self.rarity)

    @cached_property
    def directions(self) -> np.ndarray:
        return unit_length(self.words)

    @cached_property
    def pools(self) -> tuple[np.ndarray, np.ndarray]:
        return _pools(self.stream, self.starts)

    def places(self, units: np.ndarray | list[int]) -> np.ndarray:
        """The positions in `units` of those that have a vector."""
        return np.flatnonzero(np.isin(self.units, units))


@lru_cache(maxsize=2)
def learnt_space(index: Index, seed: int) -> Space:
    return Space(index, **index.cached(f"category space 3 {seed}", lambda: _learn(index, seed)))


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Directions as seen from the average direction."""
    directions = unit_length(vectors)
    return unit_length(directions - directions.mean(axis=0))


def _tf_idf(counts: csr_array, rarity: np.ndarray) -> csr_array:
    """Rows of unit length."""
    weights = (1 + np.log(counts.data, dtype=np.float32)) * rarity[counts.indices]
    squares = csr_array((weights**2, counts.indices, counts.indptr), counts.shape).sum(axis=1)
    weights /= np.repeat(np.sqrt(np.maximum(squares, 1e-12)), np.diff(counts.indptr))
    return csr_array((weights, counts.indices, counts.indptr), counts.shape)


def concentration(uses: csr_array, directions: np.ndarray) -> np.ndarray:
    """Each word's kappa: how closely the documents that use it gather around one direction.

    This is the estimate of Banerjee et al. (2005) for a von Mises-Fisher distribution, per dimension.
    """
    resultant = np.linalg.norm(uses.T @ directions, axis=1) / np.maximum(uses.sum(axis=0), 1e-12)
    resultant = np.minimum(resultant, 0.95)  # a word that one story owns would run off to infinity
    return resultant * (1 - resultant**2 / directions.shape[1]) / (1 - resultant**2)


def _learn(index: Index, seed: int) -> Values:
    if not len(phrases(index).stream):
        raise InputError("These documents hold no content words to learn categories from.")
    text, random = phrases(index), np.random.default_rng(seed)
    report("Placing documents")
    text_keys = index.term_counts @ random.integers(2**40, size=len(index.terms)) % (2**31 - 1)
    rows = _sample(index, text_keys, np.diff(text.document_starts))
    terms, counts, spread = _commonest(index.term_counts[rows])
    rarity = np.log((len(rows) + 1) / spread, dtype=np.float32)
    layout, scales = _svd(_tf_idf(counts, rarity), random)

    units, counts, frequencies = _commonest(text.counts[rows])
    uses = counts.astype(np.float32).log1p()
    documents = centred(layout / np.sqrt(scales))
    words = unit_length(uses.T @ documents)
    model = (words, np.ones(len(units), np.float32), words.copy(), documents)
    places = np.full(len(text.labels), -1, np.int32)
    places[units] = np.arange(len(units))
    bounds = text.document_starts[rows], text.document_starts[rows + 1]
    stream, starts = _thinned(places[text.stream[ranges(*bounds)]], offsets(bounds[1] - bounds[0]), random)
    _train(stream, starts, model, random)
    return {
        "text_keys": text_keys,
        "rows": rows,
        "terms": terms,
        "rarity": rarity,
        "layout": layout,
        "units": units,
        "frequencies": frequencies,
        "kappa": concentration(uses, centred(uses @ unit_length(words))),
        "stream": stream,
        "starts": starts,
    } | dict(zip(("words", "strengths", "contexts", "documents"), model, strict=True))


def _sample(index: Index, text_keys: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Documents in the order of their hashes, so that the order of the file does not matter."""
    rows = Corpus(index).distinct_rows
    rows = rows[np.unique(text_keys[rows], return_index=True)[1]]
    if len(rows) < SMALL_CORPUS:
        rows = np.argsort(text_keys, kind="stable")
    rows = rows[lengths[rows] > 0][:MOST_DOCUMENTS]
    return rows[offsets(lengths[rows])[:-1] < MOST_TOKENS]


def _commonest(counts: csr_array) -> tuple[np.ndarray, csr_array, np.ndarray]:
    """The columns that enough documents hold: which they are, their counts, and how many documents."""
    spread = np.bincount(counts.indices, minlength=counts.shape[1])
    floor = 1 if counts.shape[0] < SMALL_CORPUS else min(3, spread.max())
    kept = np.sort(best(spread * (spread >= floor), MOST_WORDS))
    return kept, counts[:, kept], spread[kept]


def _svd(features: csr_array, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows on the leading axes, and the singular values, by subspace iteration."""
    axes = random.standard_normal((features.shape[1], DIMENSIONS + 16), np.float32)
    for _ in range(4):
        axes = np.linalg.qr(features.T @ (features @ axes))[0]
    placed = features @ axes
    squares, turn = np.linalg.eigh(placed.T @ placed)
    return (placed @ turn[:, ::-1])[:, :DIMENSIONS], np.sqrt(np.maximum(squares[::-1][:DIMENSIONS], 1e-6))


def _thinned(stream: np.ndarray, starts: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    known = stream >= 0
    ratios = SUBSAMPLING * known.sum() / np.bincount(stream + 1)[stream + 1]
    kept = known & (random.random(len(stream)) < np.sqrt(ratios) + ratios)
    return stream[kept], offsets(kept)[starts]


def _pools(stream: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Tables to draw negative words and documents from, in proportion to their size to the power 0.75."""

    def pool(sizes: np.ndarray) -> np.ndarray:
        bounds = np.cumsum(sizes**0.75)
        return np.searchsorted(bounds, (np.arange(POOL_SIZE) + 0.5) / POOL_SIZE * bounds[-1]).astype(np.int32)

    return pool(np.bincount(stream, minlength=1)), pool(np.diff(starts))


def _train(stream: np.ndarray, starts: np.ndarray, model: tuple, random: np.random.Generator) -> None:
    no_guide = (model[0][:0], np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    order = np.concatenate([random.permutation(len(starts) - 1) for _ in range(EPOCHS)])
    pools, state, steps = _pools(stream, starts), int(random.integers(2**40)), 50
    for step, part in enumerate(np.array_split(order, steps)):
        report("Learning phrase vectors", step, steps)
        state = read_documents(stream, starts, part, model, pools, no_guide, RATE * (1 - step / steps), state)
