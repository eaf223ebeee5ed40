"""The implicit network of a selection, and the weight of its edges.

Two names of one document meet when at most five sentences apart; a name and a term meet within a sentence.

    weight = 3 / (|D(a) ∪ D(b)| / |D(e)|  +  L / |T(e)|  +  c(e) / Σ exp(-distance))

D are documents, T days, c meetings, and L the days on which the selection has any document. The source's slides
put the span of T(e) where L stands (`span=True`); then a pair that meets once outweighs every other.
The network is never stored: a node's edges are counted from the mentions when they are asked for.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from explorer.arrays import owners
from explorer.corpus.corpus import Corpus
from explorer.corpus.index import NO_DATE

WINDOW = 5  # sentences


@dataclass(frozen=True)
class Edges:
    """A node's edges to every node. Nodes are the entities, then the terms."""

    weights: np.ndarray
    documents: np.ndarray


class Network:
    """The network of a selection's documents, with copies of an article counted once."""

    def __init__(self, corpus: Corpus, *, span: bool = False) -> None:
        self.index, self.names, self.span = corpus.index, corpus.index.names, span
        self.entity_count = len(self.names.labels)
        days = self.index.days[corpus.distinct_rows]
        self.rows = corpus.distinct_rows[np.argsort(days, kind="stable")]
        self._day_count = len(np.unique(days))

    def edges(self, entity: int) -> Edges:
        holds = np.zeros(self.index.size, bool)
        holds[self._mention_rows[self.names.entities == entity]] = True
        rows = self.rows[holds[self.rows]]
        shared, documents, days, spans, meetings, nearness = self._count(rows, entity)
        met = np.flatnonzero(documents)
        coverage = (len(rows) + self.frequencies[met] - shared[met]) / documents[met]
        time = (spans[met] if self.span else self._day_count) / days[met]
        weights = np.zeros(len(documents))
        weights[met] = 3 / (coverage + time + meetings[met] / nearness[met])
        return Edges(weights, documents)

    @cached_property
    def frequencies(self) -> np.ndarray:
        """The number of documents that hold each node."""
        return self._count(self.rows, -1)[0]

    @cached_property
    def _mention_rows(self) -> np.ndarray:
        return owners(self.names.document_mentions)

    def _count(self, rows: np.ndarray, entity: int) -> np.ndarray:
        index, names = self.index, self.names
        text = (
            index.tokens,
            index.form_terms,
            index.sentence_starts,
            index.document_sentences,
            index.furniture,
        )
        mentions = names.document_mentions, names.entities, names.sentences, names.starts, names.lengths
        return _count(rows, index.days[rows], entity, self.entity_count, len(index.terms), *text, *mentions)


@njit(cache=True, nogil=True)
def meet(
    rows: np.ndarray,
    entity: int,
    other: int,
    is_term: bool,
    document_mentions: np.ndarray,
    entities: np.ndarray,
    sentences: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    tokens: np.ndarray,
    form_terms: np.ndarray,
    sentence_starts: np.ndarray,
) -> np.ndarray:
    """Whether a name meets another name, or a term, in each of these documents."""
    met = np.zeros(len(rows), np.bool_)
    for at in range(len(rows)):
        first, end = document_mentions[rows[at]], document_mentions[rows[at] + 1]
        for mention in range(first, end):
            if entities[mention] != entity or met[at]:
                continue
            sentence = sentences[mention]
            uses = 0
            for token in range(sentence_starts[sentence], sentence_starts[sentence + 1] if is_term else 0):
                uses += form_terms[tokens[token]] == other
            for beside in range(first, end):
                if not is_term:
                    uses += entities[beside] == other and abs(sentences[beside] - sentence) <= WINDOW
                elif sentences[beside] == sentence:  # a word of a name is no term
                    for token in range(starts[beside], starts[beside] + lengths[beside]):
                        uses -= form_terms[tokens[token]] == other
            met[at] = uses > 0
    return met


@njit(cache=True, nogil=True)
def _count(
    rows: np.ndarray,
    days: np.ndarray,
    entity: int,
    entity_count: int,
    term_count: int,
    tokens: np.ndarray,
    form_terms: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    furniture: np.ndarray,
    document_mentions: np.ndarray,
    entities: np.ndarray,
    sentences: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """For each node: the rows that hold it, and the rows, days, span, count and nearness of its meetings."""
    size = entity_count + term_count
    counts = np.zeros((6, size))
    held_in, met_in = np.full(size, -1, np.int64), np.full(size, -1, np.int64)
    last_day = np.zeros(size, np.int64)
    for at in range(len(rows)):
        row, day = rows[at], days[at]
        mention = oldest = document_mentions[row]
        end = document_mentions[row + 1]
        for sentence in range(document_sentences[row], document_sentences[row + 1]):
            while oldest < end and sentences[oldest] < sentence - WINDOW:
                oldest += 1
            here = near = 0
            nearness, other = 0.0, oldest
            while entity >= 0 and other < end and sentences[other] <= sentence + WINDOW:
                if entities[other] == entity:
                    here += sentences[other] == sentence
                    near += 1
                    nearness += np.exp(-abs(sentences[other] - sentence))
                other += 1
            token = sentence_starts[sentence + 1 if furniture[sentence] else sentence]
            while token < sentence_starts[sentence + 1]:
                if mention < end and starts[mention] == token:
                    node, meetings, closeness = np.int64(entities[mention]), near, nearness
                    token += lengths[mention]
                    mention += 1
                else:
                    node, meetings, closeness = entity_count + form_terms[tokens[token]], here, float(here)
                    token += 1
                    if node < entity_count:
                        continue
                counts[0, node] += held_in[node] != row
                held_in[node] = row
                if meetings and node != entity:
                    if met_in[node] < 0 or last_day[node] != day:
                        counts[2, node] += 1
                        if met_in[node] >= 0 and last_day[node] != NO_DATE:
                            counts[3, node] += day - last_day[node]
                    counts[1, node] += met_in[node] != row
                    met_in[node], last_day[node] = row, day
                    counts[4, node] += meetings
                    counts[5, node] += closeness
    return counts
