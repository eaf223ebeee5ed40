"""What can be learnt before any category is named: vectors for documents and phrases, and kappa.

It is learnt once per corpus and stored. Two departures from the paper make it work on small corpora: the
vectors start from an SVD of the documents, and the reported kappa is estimated in closed form.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from explorer.arrays import joined, offsets, tally
from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.phrases import phrases
from explorer.corpus.weighting import commonest, rarity, unit_vectors
from explorer.errors import InputError
from explorer.methods.categories.kernel import read_documents, weigh_documents
from explorer.progress import report

NAME = "category space 7"
DIMENSIONS = 64
EPOCHS = 2
RATE = 0.01
SUBSAMPLING = 1e-3
MOST_DOCUMENTS = 100_000  # a larger corpus is learnt from a sample, and assigned whole
MOST_TOKENS = 5_000_000  # of content words in that sample, and of those read over all epochs
MOST_WORDS = 80_000
SMALL_CORPUS = 200  # documents; below it copies and rare words are all that there is to learn from
POOL_SIZE = 2**18
DAMPED = 1 + np.log(np.arange(4096).clip(1), dtype=np.float32)  # what each count of a term weighs


@dataclass(frozen=True, eq=False)
class Space:
    """All its arrays are mapped from the corpus's folder."""

    index: Index
    seed: int
    text_keys: np.ndarray  # for each row of the corpus, a hash of its words
    lengths: np.ndarray  # and how many content words it has
    rows: np.ndarray  # the documents that were learnt from
    columns: np.ndarray  # each term's feature, or -1 if it is too rare to tell documents apart
    rarity: np.ndarray  # of each feature
    feature_values: np.ndarray
    feature_columns: np.ndarray
    feature_starts: np.ndarray
    layout: np.ndarray  # `rows` on the SVD's axes
    units: np.ndarray  # the words and phrases that have a vector, ascending
    frequencies: np.ndarray  # how many of `rows` hold each
    kappa: np.ndarray
    stream: np.ndarray  # `rows` as positions in `units`, with the commonest words thinned
    starts: np.ndarray
    word_pool: np.ndarray
    document_pool: np.ndarray
    words: np.ndarray  # the kernel's parameters from here on
    strengths: np.ndarray
    contexts: np.ndarray
    documents: np.ndarray

    @property
    def features(self) -> csr_array:
        """The TF-IDF vectors of `rows`."""
        parts = self.feature_values, self.feature_columns, self.feature_starts
        return csr_array(parts, (len(self.rows), len(self.rarity)))

    def weighed(self, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The TF-IDF vectors of any rows times `weights[fold]`, and their sums. A text's key decides its fold."""
        parts, folds = self.index.term_parts, self.text_keys[rows] % len(weights)
        order = np.argsort(folds, kind="stable")  # one fold's weights fit the processor's cache
        products = np.zeros((len(rows), weights.shape[2]), np.float32)
        totals, squares = np.zeros((2, len(rows)), np.float32)
        entries = parts["indptr"][rows].astype(np.int64), parts["indptr"][rows + 1].astype(np.int64)
        vectors = *entries, parts["indices"], parts["data"], self.columns, self.rarity, DAMPED
        weigh_documents(
            *vectors, np.ascontiguousarray(weights, np.float32), folds, order, products, totals, squares
        )
        norms = np.sqrt(np.maximum(squares, 1e-12))
        return products / norms[:, None], totals / norms

    def directions(self, places: np.ndarray | list[int]) -> np.ndarray:
        return unit_length(self.words[places])

    def places(self, units: np.ndarray | list[int]) -> np.ndarray:
        """The positions in `units` of those that have a vector."""
        return np.flatnonzero(np.isin(self.units, units))

    def cached(self, name: str, build: Callable[[], Values]) -> Values:
        """What is derived from this space, kept beside the corpus."""
        return self.index.cached(f"{NAME} {self.seed} {name}", build)


@lru_cache(maxsize=2)
def learnt_space(index: Index, seed: int) -> Space:
    return Space(index, seed, **index.cached(f"{NAME} {seed}", lambda: _learn(index, seed)))


def softmax(scores: np.ndarray, axis: int) -> np.ndarray:
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def centred(vectors: np.ndarray) -> np.ndarray:
    """Directions as seen from the average direction."""
    directions = unit_length(vectors)
    return unit_length(directions - directions.mean(axis=0))


def concentration(uses: csr_array, directions: np.ndarray) -> np.ndarray:
    """Each word's kappa: how closely the documents that use it gather around one direction.

    This is the estimate of Banerjee et al. (2005) for a von Mises-Fisher distribution, per dimension.
    """
    resultant = np.linalg.norm(uses.T @ directions, axis=1) / np.maximum(uses.sum(axis=0), 1e-12)
    resultant = np.minimum(resultant, 0.95)  # a word that one story owns would run off to infinity
    return resultant * (1 - resultant**2 / directions.shape[1]) / (1 - resultant**2)


def _learn(index: Index, seed: int) -> Values:
    text, random = phrases(index), np.random.default_rng(seed)
    text_keys, lengths = _keys_and_lengths(index, random)
    rows = _sample(index, text_keys, lengths)
    stream, starts = text.read(rows)
    if not len(stream):
        raise InputError("These documents hold no content words to learn categories from.")
    report("Placing documents")
    terms, counts, spread = _commonest(index.term_counts[rows])
    weights = rarity(spread, len(rows)).astype(np.float32)
    features = unit_vectors(counts, weights, damped=DAMPED.take(counts.data, mode="clip"))
    layout, scales = _svd(features, random)

    units, counts, frequencies = _commonest(text.count(rows))
    uses = counts.astype(np.float32).log1p()
    documents = centred(layout / np.sqrt(scales))
    words = unit_length(uses.T @ documents)
    model = (words, np.ones(len(units), np.float32), words.copy(), documents)
    stream, starts = _thinned(_positions(units, len(text.labels))[stream], starts, random)
    pools = _pool(np.bincount(stream, minlength=1)), _pool(np.diff(starts))
    for array in (stream, starts, *pools):
        array.flags.writeable = False  # as they will be when mapped, or the kernel would be compiled twice
    _train(stream, starts, model, pools, random)
    return {
        "text_keys": text_keys,
        "lengths": lengths,
        "rows": rows,
        "columns": _positions(terms, len(index.terms)),
        "rarity": weights,
        "feature_values": features.data,
        "feature_columns": features.indices,
        "feature_starts": features.indptr,
        "layout": layout,
        "units": units,
        "frequencies": frequencies,
        "kappa": concentration(uses, centred(uses @ unit_length(words))),
        "stream": stream,
        "starts": starts,
        "word_pool": pools[0],
        "document_pool": pools[1],
    } | dict(zip(("words", "strengths", "contexts", "documents"), model, strict=True))


def _keys_and_lengths(index: Index, random: np.random.Generator) -> tuple[np.ndarray, ...]:
    counts, keys = index.term_counts, random.integers(2**40, size=len(index.terms))

    def measure(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        own = counts[first:last]
        return own @ keys % (2**31 - 1), own.sum(axis=1, dtype=np.int32)

    return joined(index.in_blocks(measure, "Reading documents"))


def _sample(index: Index, text_keys: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Documents with different words, in the order of their hashes, so that the file's order does not matter."""
    rows = Corpus(index).distinct_rows
    rows = rows[np.unique(text_keys[rows], return_index=True)[1]]
    if len(rows) < SMALL_CORPUS:
        rows = np.argsort(text_keys, kind="stable")
    rows = rows[lengths[rows] > 0][:MOST_DOCUMENTS]
    return rows[offsets(lengths[rows])[:-1] < MOST_TOKENS]


def _commonest(counts: csr_array) -> tuple[np.ndarray, csr_array, np.ndarray]:
    """The columns that enough documents hold: which they are, their counts, and how many documents."""
    spread = tally(counts.indices, counts.shape[1])
    kept = commonest(spread, MOST_WORDS, least=1 if counts.shape[0] < SMALL_CORPUS else min(3, spread.max()))
    return kept, counts[:, kept].sorted_indices(), spread[kept]


def _positions(kept: np.ndarray, size: int) -> np.ndarray:
    positions = np.full(size, -1, np.int32)
    positions[kept] = np.arange(len(kept))
    return positions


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


def _pool(sizes: np.ndarray) -> np.ndarray:
    """A table to draw negatives from, in proportion to their size to the power 0.75."""
    bounds = np.cumsum(sizes**0.75)
    return np.searchsorted(bounds, (np.arange(POOL_SIZE) + 0.5) / POOL_SIZE * bounds[-1]).astype(np.int32)


def _train(
    stream: np.ndarray, starts: np.ndarray, model: tuple, pools: tuple, random: np.random.Generator
) -> None:
    no_guide = (model[0][:0], np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))
    order = np.concatenate([random.permutation(len(starts) - 1) for _ in range(EPOCHS)])
    order = order[offsets(np.diff(starts)[order])[:-1] < MOST_TOKENS]
    state, steps = int(random.integers(2**40)), 50
    for step, part in enumerate(np.array_split(order, steps)):
        report("Learning phrase vectors", step, steps)
        state = read_documents(stream, starts, part, model, pools, no_guide, RATE * (1 - step / steps), state)
