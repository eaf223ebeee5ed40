"""The language model reads the most widespread runs of capitalised words, each in a few short contexts.

Its budget is fixed, so its cost does not grow with the corpus.
"""

from collections import Counter, defaultdict

import numpy as np
from numba import njit

from explorer.arrays import best, owners, places_in_groups, ranges
from explorer.corpus.index import Index
from explorer.corpus.names.spotting import CAPITAL, PARTICLES, Name, NameWords, find_runs
from explorer.corpus.readings import read_once
from explorer.text.hashing import number_keys
from explorer.text.languages import language

MOST_RUNS = 40_000
READINGS = 2_500
READINGS_PER_RUN = 5
CONTEXT = 2  # words on each side

PERSON, ORGANISATION, PLACE, OTHER = "person", "organisation", "place", "other"
GROUP, NO_NAME = (
    "group",
    "no name",
)  # a people or creed; a date, title or ordinary word. Neither is an entity.
_TYPES = {
    **dict.fromkeys(["PERSON", "PER"], PERSON),
    **dict.fromkeys(["GPE", "LOC", "FAC"], PLACE),
    **dict.fromkeys(["EVENT", "LAW", "PRODUCT", "WORK_OF_ART"], OTHER),
    **dict.fromkeys(["NORP", "LANGUAGE", "MISC"], GROUP),
    "ORG": ORGANISATION,
}

Span = tuple[int, int, str]  # first word, end, type
Readings = dict[Name, list[list[Span]]]


def read_runs(index: Index, words: NameWords) -> tuple[Counter[Name], Readings]:
    """The commonest runs with their numbers of documents, and what the model makes of the first of them."""
    starts, lengths, sentences, keys = find_runs(index, words)
    ids, firsts = number_keys(keys)
    spread = _count_documents(ids, owners(index.document_sentences)[sentences], len(firsts))
    by_hash = np.argsort(keys[firsts])  # so that ties do not depend on the documents' order
    kept = by_hash[best(spread[by_hash], MOST_RUNS)]
    begins, sizes = starts[firsts[kept]], lengths[firsts[kept]]
    spelled = words.words.gather(words.form_words[index.tokens[ranges(begins, begins + sizes)]]).to_list()
    runs = [tuple(run) for run in _cut(spelled, sizes)]

    # Where every noun is capitalised, most readings find no name.
    budget = READINGS * (3 if language(index.language).capitalises_nouns else 1)
    ranks = np.full(len(firsts), -1, np.int32)
    ranks[kept[:budget]] = np.arange(len(kept[:budget]))
    drawn = _draw(ids, ranks, sentences, index.stored.arrays["sentence_hashes"], budget)
    ranked, slots = np.nonzero(drawn >= 0)
    turn = places_in_groups(ranked)
    chosen = best(spread[kept[ranked]] / 3.0**turn, budget)
    uses, ranked = drawn[ranked, slots][chosen], ranked[chosen]

    lefts = np.maximum(starts[uses] - CONTEXT, index.sentence_starts[sentences[uses]])
    rights = np.minimum(starts[uses] + lengths[uses] + CONTEXT, index.sentence_starts[sentences[uses] + 1])
    windows = _cut(_as_usually_written(index, words, index.tokens[ranges(lefts, rights)]), rights - lefts)
    readings: Readings = defaultdict(list)
    for rank, skip, labels in zip(
        ranked, starts[uses] - lefts, read_once(index, "ner", windows), strict=True
    ):
        readings[runs[rank]].append(_spans(runs[rank], labels[skip:]))
    return Counter(dict(zip(runs, spread[kept].tolist(), strict=True))), readings


def _cut(words: list[str], sizes: np.ndarray) -> list[list[str]]:
    ends = np.cumsum(sizes, dtype=np.int64).tolist()
    return [words[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def _as_usually_written(index: Index, words: NameWords, forms: np.ndarray) -> list[str]:
    """The model does badly on capitals, so it is shown Germany for GERMANY."""
    shown = index.forms.gather(forms)
    shouted = np.flatnonzero((words.roles[forms] & CAPITAL > 0) & shown.str.contains(r"^\p{Lu}+$").to_numpy())
    return shown.scatter(shouted, words.words.gather(words.form_words[forms[shouted]])).to_list()


def _spans(run: Name, labels: list[str]) -> list[Span]:
    spans: list[Span] = []
    is_open = False
    for at, (word, label) in enumerate(zip(run, labels, strict=False)):
        is_open &= label[:1] == "I"
        if "-" in label and word not in PARTICLES:
            first = spans.pop()[0] if is_open else at
            spans.append((first, at + 1, _TYPES.get(label[2:], NO_NAME)))
            is_open = True
    return spans


@njit(cache=True, nogil=True)
def _count_documents(ids: np.ndarray, documents: np.ndarray, size: int) -> np.ndarray:
    counts, latest = np.zeros(size, np.int64), np.full(size, -1, np.int64)
    for at in range(len(ids)):
        counts[ids[at]] += latest[ids[at]] != documents[at]
        latest[ids[at]] = documents[at]
    return counts


@njit(cache=True, nogil=True)
def _draw(
    ids: np.ndarray, ranks: np.ndarray, sentences: np.ndarray, hashes: np.ndarray, size: int
) -> np.ndarray:
    """A few uses of each ranked run, drawn by their sentences' hashes, so that an append changes few of them."""
    drawn = np.full((size, READINGS_PER_RUN), -1, np.int64)
    lowest = np.zeros((size, READINGS_PER_RUN), np.int64)
    for use in range(len(ids)):
        rank = ranks[ids[use]]
        if rank >= 0:
            draw = np.int64(hashes[sentences[use]])
            slot = draw % READINGS_PER_RUN
            if drawn[rank, slot] < 0 or draw < lowest[rank, slot]:
                drawn[rank, slot], lowest[rank, slot] = use, draw
    return drawn
