"""Which documents a query matches, and with which of its keywords."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import joined, ranges
from explorer.corpus.batches import in_batches
from explorer.corpus.corpus import Corpus
from explorer.corpus.index import Index
from explorer.corpus.patterns import patterns
from explorer.corpus.query import Query, masks
from explorer.errors import InputError
from explorer.text.words import Kind

MOST_KEYWORDS = 5  # that different documents may share out: covering them takes time exponential in this
ENOUGH_WHOLE = 4  # with fewer documents that match the whole query, those that match a part of it count too


@dataclass(frozen=True)
class Matches:
    rows: np.ndarray
    holds: np.ndarray  # for each of them, which keywords
    whole: int  # documents that match the whole query
    absent: list[str]  # keywords that no selected document holds


def find_matches(corpus: Corpus, query: Query, *, partial: bool) -> Matches:
    """The matches of the whole query or, if `partial` or these are too few, of any of its keywords.

    The keywords are the parts that AND joins: `a (b OR c) -d` has two, and leaves out documents with d.
    """
    parts = query.parts if query.operator == "AND" else (query,)
    keywords = sorted({part for part in parts if part.operator != "NOT"}, key=lambda part: part.reading)
    if not keywords or not query.words:
        raise InputError("The query only leaves documents out. Add a word to search for.")
    if partial and len(keywords) > MOST_KEYWORDS:
        raise InputError(f"The paper's rules take {MOST_KEYWORDS} keywords at most. Put phrases in quotes.")
    found = masks(corpus.index, [*keywords, *(part for part in parts if part.operator == "NOT")])
    held = np.array(found[: len(keywords)]) & np.all([corpus.mask, *found[len(keywords) :]], axis=0)
    absent = [keyword.reading for keyword, mask in zip(keywords, held, strict=True) if not mask.any()]
    whole = np.flatnonzero(held.all(axis=0))
    if absent or len(keywords) > MOST_KEYWORDS or (len(whole) >= ENOUGH_WHOLE and not partial):
        return Matches(whole, np.ones((len(whole), 1), bool), len(whole), absent)
    rows = np.flatnonzero(held.any(axis=0))
    return Matches(rows, held[:, rows].T, len(whole), absent)


def query_terms(index: Index, query: Query) -> np.ndarray:
    """For each term, whether it is a word of the query, in any form that the query matches."""
    terms = index.form_terms[query_forms(index, query)]
    return np.bincount(terms[terms >= 0], minlength=len(index.terms)) > 0


def query_uses(index: Index, query: Query, rows: np.ndarray) -> np.ndarray:
    """How often each of these documents uses a word of the query."""
    wanted = query_forms(index, query) & (index.form_kinds != Kind.STOP)
    return np.bincount(find_forms(index, rows, wanted)[0], minlength=len(rows))


def find_forms(index: Index, rows: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each use of a `wanted` form outside furniture in the ascending `rows`: a position in them, and the form."""

    def find(part: np.ndarray) -> tuple[np.ndarray]:
        places = ranges(index.document_starts[part], index.document_starts[part + 1])
        return (places[wanted[index.tokens[places]]],)

    [places] = joined(in_batches(index, rows, find))
    places = places[~index.furniture[np.searchsorted(index.sentence_starts, places, "right") - 1]]
    return np.searchsorted(index.document_starts[rows], places, "right") - 1, index.tokens[places]


def query_forms(index: Index, query: Query) -> np.ndarray:
    wanted = np.zeros(len(index.forms), bool)
    for word in query.words:
        for pattern in patterns(index, word):
            wanted[pattern.forms] = True
    return wanted
