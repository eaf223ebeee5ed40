"""Finding words and phrases in the stored tokens, many of them in one pass. Furniture is not searched."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import njit

from explorer.arrays import joined
from explorer.corpus.batches import in_batches
from explorer.corpus.forms import WHOLE, fitting, typed_words
from explorer.corpus.index import Index
from explorer.errors import InputError
from explorer.text.words import Kind

LONGEST_PHRASE = 60  # words
AT_ONCE = 63  # patterns in one pass, a bit each


class Pattern(NamedTuple):
    """One spelling of a word or phrase of `length` words."""

    forms: np.ndarray
    places: np.ndarray  # for each form, a bit for each place of the phrase at which it may start
    widths: np.ndarray  # and how many places it fills
    length: int


class Matcher:
    """Some words and phrases, ready to be sought together."""

    def __init__(self, index: Index, texts: Sequence[str]) -> None:
        found = [(number, one) for number, text in enumerate(texts) for one in patterns(index, text)]
        forms = np.unique(np.concatenate([np.empty(0, int), *(one.forms for _, one in found)]))
        self._index, self._count = index, len(texts)
        self._owners = np.array([number for number, _ in found], int)
        self._lengths = np.array([one.length for _, one in found], np.int64)
        # Punctuation has slot 0 and all other words slot 1, so the tables stay small.
        self._slots = (index.form_kinds != Kind.PUNCTUATION).astype(np.int32)
        self._slots[forms] = 2 + np.arange(len(forms))
        self._places = np.zeros((len(found), 2 + len(forms)), np.int64)
        self._widths = np.ones(self._places.shape, np.int8)
        self._widths[:, 0] = 0
        for at, (_, one) in enumerate(found):
            self._places[at, self._slots[one.forms]] = one.places
            self._widths[at, self._slots[one.forms]] = one.widths

    def holders(self, rows: np.ndarray) -> list[np.ndarray]:
        """For each text, those of `rows` that hold it, in their order."""
        held = [np.zeros(len(rows), bool) for _ in range(self._count)]
        for owners, sought in self.passes():
            bits = self._searched(rows, sought)
            for bit, owner in enumerate(owners):
                held[owner] |= bits & (1 << bit) > 0
        return [rows[mask] for mask in held]

    def spans(self, tokens: np.ndarray, sentence_starts: np.ndarray) -> Iterator[tuple[int, int, int]]:
        """Each match in a piece of the corpus's tokens: the number of its text, its first token and its end."""
        for one, at in np.argwhere(self._places[:, self._slots[tokens]] & 1).tolist():
            limit = int(sentence_starts[np.searchsorted(sentence_starts, at, "right")])
            pattern = self._places[one], self._widths[one], self._lengths[one]
            if end := match_end(tokens, at, limit, self._slots, *pattern):
                yield int(self._owners[one]), at, end

    def passes(self) -> Iterator[tuple[np.ndarray, tuple[np.ndarray, ...]]]:
        """For each pass over the text: the text that each of its patterns spells, and a kernel's tables."""
        for first in range(0, len(self._owners), AT_ONCE):
            own = slice(first, first + AT_ONCE)
            places = self._places[own]
            opening = (1 << np.arange(len(places))) @ (places & 1)
            yield self._owners[own], (self._slots, opening, places, self._widths[own], self._lengths[own])

    def _searched(self, rows: np.ndarray, sought: tuple[np.ndarray, ...]) -> np.ndarray:
        index = self._index
        text = index.tokens, index.sentence_starts, index.document_sentences, index.unsearched
        return joined(in_batches(index, rows, lambda part: (_search(*text, part, *sought),)))[0]


@lru_cache(maxsize=256)
def patterns(index: Index, text: str) -> list[Pattern]:
    """The ways in which a word or phrase may be spelled: itself, and its synonyms in the word list."""
    spellings = {text.casefold(): text}
    for _ in range(2):  # twice, to reach the other synonyms of a synonym's target
        for rule in index.words.of("same"):
            if {rule.word.casefold(), rule.target.casefold()} & spellings.keys():
                spellings = {word.casefold(): word for word in (rule.word, rule.target)} | spellings
    return [_pattern(index, spelling) for spelling in spellings.values()]


def _pattern(index: Index, text: str) -> Pattern:
    words = typed_words(index, re.sub(r"(?<=\w)[-‐‑](?=\w)", " ", text))
    signs = "".join(re.findall(r"(?<=\w)[+#]+(?!\w)", text))  # part of the word, in C++ and C#
    words = [word for word in words if word["kind"] != Kind.PUNCTUATION or word["form"] in signs]
    if len(words) > LONGEST_PHRASE:
        raise InputError(f"A phrase may have {LONGEST_PHRASE} words at most.")
    places: dict[int, int] = Counter()
    pieces: dict[int, list[int]] = {}
    for place, word in enumerate(words):
        is_prefix = text.endswith("*") and place == len(words) - 1
        for form, position, count in fitting(index, word, is_prefix=is_prefix, is_alone=len(words) == 1):
            if position == WHOLE:
                places[form] |= 1 << place
            else:
                pieces.setdefault(form, [0] * count)[position] |= 1 << place
    # A hyphenated form matches where its pieces match in a row; it may overhang either end of the phrase.
    widths = {}
    for form, own in pieces.items():
        for skipped in range(len(own)):
            for place in range(1 if skipped else len(words)):
                run = own[skipped : skipped + len(words) - place]
                if all(bits >> (place + step) & 1 for step, bits in enumerate(run)):
                    places[form] |= 1 << place
                    widths[form] = len(run)
    fits = np.array([(form, bits, widths.get(form, 1)) for form, bits in places.items()], np.int64)
    fits = fits.reshape(-1, 3)
    return Pattern(fits[:, 0], fits[:, 1], fits[:, 2], len(words))


@njit(cache=True, nogil=True)
def match_end(
    tokens: np.ndarray,
    at: int,
    end: int,
    slots: np.ndarray,
    places: np.ndarray,
    widths: np.ndarray,
    length: int,
) -> int:
    """Where the phrase ends if it starts at token `at`, else 0. Punctuation inside it is passed over."""
    place = 0
    while at < end and place < length:
        slot = slots[tokens[at]]
        if places[slot] >> place & 1:
            place += widths[slot]
        elif widths[slot]:
            return 0
        at += 1
    return at if place >= length else 0


@njit(cache=True, nogil=True)
def _search(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    furniture: np.ndarray,
    rows: np.ndarray,
    slots: np.ndarray,
    opening: np.ndarray,
    places: np.ndarray,
    widths: np.ndarray,
    lengths: np.ndarray,
) -> np.ndarray:
    """For each row, a bit for each pattern that it holds. `opening` has the patterns that a slot may start."""
    found = np.zeros(len(rows), np.int64)
    for place in range(len(rows)):
        sentence, held = document_sentences[rows[place]], 0
        for at in range(sentence_starts[sentence], sentence_starts[document_sentences[rows[place] + 1]]):
            # Unsigned, since numba tests any other index for being negative.
            sought = opening[np.uint32(slots[np.uint32(tokens[np.uint64(at)])])] & ~held
            if not sought:
                continue
            while sentence_starts[sentence + 1] <= at:
                sentence += 1
            end = sentence_starts[sentence + 1]
            for one in range(0 if furniture[sentence] else len(lengths)):
                if sought >> one & 1 and match_end(
                    tokens, at, end, slots, places[one], widths[one], lengths[one]
                ):
                    held |= 1 << one
        found[place] = held
    return found
