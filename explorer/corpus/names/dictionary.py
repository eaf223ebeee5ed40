"""Which runs of capitalised words are names, and of what type.

The language model reads the most widespread runs in a few short contexts, within a fixed budget, so its cost does
not grow with the corpus. What it says of them teaches the titles, first names and head words ("University") by
which the other runs are cut and typed.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np
from numba import njit

from explorer.arrays import best, owners, ranges
from explorer.corpus.index import Index
from explorer.corpus.names.spotting import CAPITAL, PARTICLES, Name, NameWords, find_runs
from explorer.corpus.readings import read_once
from explorer.text.hashing import number_keys
from explorer.text.languages import language

MOST_RUNS = 40_000
READINGS = 3_000
READINGS_PER_RUN = 5
CONTEXT = 3  # words on each side
WORDLIKE = 0.1  # share in lower case from which a word is of the language, not just of names

PERSON, ORGANISATION, PLACE, OTHER, GROUP, NO_NAME = "person", "organisation", "place", "other", "group", "no name"
_TYPES = {
    **dict.fromkeys(["PERSON", "PER"], PERSON),
    **dict.fromkeys(["GPE", "LOC", "FAC"], PLACE),
    **dict.fromkeys(["EVENT", "LAW", "PRODUCT", "WORK_OF_ART"], OTHER),
    **dict.fromkeys(["NORP", "LANGUAGE", "MISC"], GROUP),
    "ORG": ORGANISATION,
}
_HONORIFICS = {"Mr", "Mrs", "Ms", "Dr", "Prof", "Sir", "Herr", "Herrn", "Frau", "Mme", "Sra"}

Span = tuple[int, int, str]  # first word, end, type


@dataclass
class Dictionary:
    lower_shares: dict[str, float]
    types: dict[Name, str] = field(default_factory=dict)
    titles: set[str] = field(default_factory=lambda: set(_HONORIFICS))
    first_names: set[str] = field(default_factory=set)
    heads: dict[str, str] = field(default_factory=dict)

    def is_wordlike(self, word: str) -> bool:
        return self.lower_shares[word] >= WORDLIKE


def build_dictionary(index: Index, words: NameWords) -> Dictionary:
    runs, readings = _read_runs(index, words)
    known = Dictionary(dict(zip(words.words.to_list(), words.lower_shares.tolist(), strict=True)))
    votes: dict[Name, Counter[str]] = defaultdict(Counter)
    for run, readings_of_run in readings.items():
        # The commonest way to cut the run decides its names; each reading that agrees votes on their types.
        cuts = Counter(tuple(span[:2] for span in spans) for spans in readings_of_run if spans)
        if 2 * cuts.total() >= len(readings_of_run):
            for first, end, type in (span for spans in readings_of_run for span in spans):
                if (first, end) in cuts.most_common(1)[0][0]:
                    votes[run[first:end]][type] += 1
    read = {name: counts.most_common(1)[0][0] for name, counts in votes.items()}
    _learn(known, readings, read)
    guesses = not language(index.language).capitalises_nouns
    for name, type in read.items():
        pieces = _between_titles(name, known)
        if pieces == [name]:
            known.types[name] = type
        elif type == PERSON and len(pieces) == 1 and pieces != [name]:
            known.types.setdefault(pieces[0], PERSON)
    for run in runs:
        if run not in known.types:
            for piece in _between_titles(run, known):
                _guess(piece, known, freely=guesses)
    for name, type in list(known.types.items()):
        if type == PERSON and len(name) > 1:
            if not _may_be_person(name, known, read):
                del known.types[name]
            elif name[-1] not in known.titles:
                known.types.setdefault(name[-1:], NO_NAME if known.is_wordlike(name[-1]) else PERSON)
        elif len(name) == 1 and (known.lower_shares[name[0]] >= 0.5 or name[0] in known.titles):
            known.types[name] = NO_NAME  # though it may still be someone's surname in a document
    return known


def _read_runs(index: Index, words: NameWords) -> tuple[list[Name], dict[Name, list[list[Span]]]]:
    """The commonest runs, commonest first, and what the model makes of the first of them."""
    starts, lengths, sentences, keys = find_runs(index, words)
    ids, firsts = number_keys(keys)
    documents = owners(index.document_sentences)[sentences]
    spread = _count_documents(ids, documents, len(firsts))
    by_hash = np.argsort(keys[firsts])  # so that ties do not depend on the documents' order
    kept = by_hash[best(spread[by_hash], MOST_RUNS)]
    first_tokens, sizes = starts[firsts[kept]], lengths[firsts[kept]]
    spelled = iter(words.words.gather(words.form_words[index.tokens[ranges(first_tokens, first_tokens + sizes)]]))
    runs = [tuple([next(spelled) for _ in range(size)]) for size in sizes.tolist()]

    # A context is drawn by its sentence's hash, so appending documents changes few of them.
    budget = READINGS * (3 if language(index.language).capitalises_nouns else 1)
    ranks = np.full(len(firsts), budget)
    ranks[kept[:budget]] = np.arange(len(kept[:budget]))
    uses = np.flatnonzero(ranks[ids] < budget)
    draws = index.stored.arrays["sentence_hashes"][sentences[uses]]
    slots = ranks[ids[uses]] * READINGS_PER_RUN + (draws % np.uint64(READINGS_PER_RUN)).astype(np.int64)
    lowest = np.full(budget * READINGS_PER_RUN, np.iinfo(np.uint64).max)
    np.minimum.at(lowest, slots, draws)
    drawn = np.flatnonzero(draws == lowest[slots])
    filled, at = np.unique(slots[drawn], return_index=True)
    ranked = filled // READINGS_PER_RUN
    turn = np.arange(len(ranked)) - np.searchsorted(ranked, ranked)
    chosen = best(spread[kept[ranked]] / 3.0**turn, budget)
    uses, ranked = uses[drawn[at[chosen]]], ranked[chosen]

    lefts = np.maximum(starts[uses] - CONTEXT, index.sentence_starts[sentences[uses]])
    rights = np.minimum(starts[uses] + lengths[uses] + CONTEXT, index.sentence_starts[sentences[uses] + 1])
    forms = index.tokens[ranges(lefts, rights)]
    # Words in capitals are shown to the model as they are usually written.
    is_shouted = (words.roles[forms] & CAPITAL > 0) & index.forms.gather(forms).str.contains(r"^\p{Lu}+$").to_numpy()
    shown = index.forms.gather(forms)
    shown = iter(shown.scatter(np.flatnonzero(is_shouted), words.words.gather(words.form_words[forms[is_shouted]])))
    windows = [[next(shown) for _ in range(size)] for size in (rights - lefts).tolist()]
    readings: dict[Name, list[list[Span]]] = defaultdict(list)
    for rank, skip, labels in zip(ranked, starts[uses] - lefts, read_once(index, "ner", windows), strict=True):
        run = runs[rank]
        readings[run].append(_spans(run, labels[skip : skip + len(run)]))
    return runs, readings


@njit(cache=True, nogil=True)
def _count_documents(ids: np.ndarray, documents: np.ndarray, size: int) -> np.ndarray:
    counts, latest = np.zeros(size, np.int64), np.full(size, -1, np.int64)
    for at in range(len(ids)):
        counts[ids[at]] += latest[ids[at]] != documents[at]
        latest[ids[at]] = documents[at]
    return counts


def _spans(run: Name, labels: list[str]) -> list[Span]:
    spans: list[Span] = []
    for at, label in enumerate(labels):
        if "-" in label and run[at] not in PARTICLES:
            if label[0] == "I" and spans and all(word in PARTICLES for word in run[spans[-1][1] : at]) and (
                all(earlier[:1] == "I" for earlier in labels[spans[-1][1] : at])
            ):
                spans[-1] = (spans[-1][0], at + 1, spans[-1][2])
            else:
                spans.append((at, at + 1, _TYPES.get(label[2:], NO_NAME)))
    return spans


def _learn(known: Dictionary, readings: dict[Name, list[list[Span]]], read: dict[Name, str]) -> None:
    before_person = Counter(
        word
        for word, _ in {
            (run[first - 1], run[first:end])
            for run, readings_of_run in readings.items()
            for spans in readings_of_run
            for first, end, type in spans
            if type == PERSON and first and not any(span[1] == first for span in spans)
        }
    )
    in_person = Counter(word for name, type in read.items() if type == PERSON for word in name[:-1])
    known.titles |= {
        word
        for word, count in before_person.items()
        if count > in_person[word] and word not in PARTICLES and (count > 1 or known.is_wordlike(word))
    }
    heads: dict[str, Counter[str]] = defaultdict(Counter)
    for name, type in read.items():
        if len(name) > 1:
            heads[_head(name)][type] += 1
            if type == PERSON and not known.is_wordlike(name[-1]) and known.lower_shares[name[0]] < 0.9:
                known.first_names.add(name[0])
    # A word that mostly stands alone or last is a surname or no person's, even if it opens a name or two.
    others = {name[0] for name in read if len(name) == 1 and in_person[name[0]] < 3}
    ends = Counter(name[-1] for name, type in read.items() if type == PERSON and len(name) > 1)
    known.first_names -= known.titles | others | {word for word in ends if 2 * ends[word] > in_person[word]}
    for word, counts in heads.items():
        [(type, count)] = counts.most_common(1)
        if type in (ORGANISATION, PLACE, OTHER) and (count > 1 or known.is_wordlike(word)):
            known.heads[word] = type


def _head(name: Name) -> str:
    """The word that says what a name is: Bank in "Bank of England" and in "World Bank"."""
    return next((name[at - 1] for at in range(1, len(name)) if name[at] in ("of", "for")), name[-1])


def _opens_person(name: Name, known: Dictionary) -> bool:
    return name[0] in known.first_names and 1 < len(name) <= 4 and not {"of", "for", "the", "&"} & set(name)


def _may_be_person(name: Name, known: Dictionary, read: dict[Name, str]) -> bool:
    """Not "Senate Democrats", "Trump White House" or "Trump MORE", whatever the model says."""
    if len(set(name)) < len(name) or any(word.isupper() and len(word) > 3 for word in name[1:]):
        return False
    if len(name) > 2 and any(part in known.types and known.types[part] != PERSON for part in (name[1:], name[:-1])):
        return read.get(name) == PERSON and name[0] in known.first_names | known.titles
    if _opens_person(name, known):
        return True
    are_known = [read.get((word,), PERSON) != PERSON or known.is_wordlike(word) for word in name]
    return not all(are_known) and (read.get(name) == PERSON or name[:1] not in read)


def _between_titles(run: Name, known: Dictionary) -> list[Name]:
    """A run without the title that it may hold: "Russian Foreign Minister Lavrov" gives Lavrov and what came before."""
    for at in range(len(run) - 2, -1, -1):
        follower = run[at + 1]
        is_name = not known.is_wordlike(follower) or follower in known.first_names
        if run[at] in _HONORIFICS or (run[at] in known.titles and is_name):
            first = at
            while first and (run[first - 1] in known.titles or known.is_wordlike(run[first - 1])):
                first -= 1
            return [run[:first], run[at + 1 :]] if first else [run[at + 1 :]]
    return [run]


def _guess(run: Name, known: Dictionary, *, freely: bool) -> None:
    """Enter the names of a run that the model did not read, or found nothing in."""
    types = known.types
    while run and run[0] in PARTICLES:
        run = run[1:]
    if not run or run in types or run[-1] in known.titles or run[-1] in PARTICLES:
        return
    for cut in range(len(run) - 2, 0, -1):
        if types.get(run[cut:]) == PERSON and run[0] not in known.first_names:
            return _guess(run[:cut], known, freely=freely)
    if _opens_person(run, known) and run[-1] not in known.heads:
        types[run] = PERSON
    elif not freely:
        return None
    elif len(run) > 1 and _head(run) in known.heads:
        types[run] = known.heads[_head(run)]
    elif cut := next((at for at, word in enumerate(run) if word in ("of", "for", "the")), 0):
        _guess(run[:cut], known, freely=freely)
        _guess(run[cut + 1 :], known, freely=freely)
    elif cut := next((at for at in range(len(run) - 1, 0, -1) if types.get(run[:at]) in (GROUP, NO_NAME, PLACE)), 0):
        _guess(run[cut:], known, freely=freely)
    elif len(run) == 1:
        if not known.is_wordlike(run[0]) and len(run[0].rstrip(".")) > 1:
            types[run] = ORGANISATION if run[0].isupper() and known.heads else OTHER
    elif not any(known.is_wordlike(word) or word.isupper() and "." not in word for word in run):
        types[run] = PERSON if known.first_names and len(run) <= 3 else OTHER
    elif not all(known.is_wordlike(word) or (word,) in types for word in run):
        types[run] = OTHER
    return None
