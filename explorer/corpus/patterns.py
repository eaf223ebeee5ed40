"""Finding words and phrases in the stored tokens, many of them in one pass. Furniture is not searched.

A word matches its other forms, its synonyms in the word list and the hyphenated words that hold it.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import joined
from explorer.corpus.batches import in_batches
from explorer.corpus.index import Index
from explorer.corpus.lexicon import read_words
from explorer.errors import InputError
from explorer.text.languages import language
from explorer.text.words import Kind, describe

LONGEST_PHRASE = 60  # words
AT_ONCE = 63  # patterns in one pass, a bit each
WHOLE = -1  # the position of a form that is no piece of another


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
        text = index.tokens, index.sentence_starts, index.document_sentences, index.furniture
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
    words = _words(index, re.sub(r"(?<=\w)[-‐‑](?=\w)", " ", text))
    words = [word for word in words if word["kind"] != Kind.PUNCTUATION]
    if len(words) > LONGEST_PHRASE:
        raise InputError(f"A phrase may have {LONGEST_PHRASE} words at most.")
    places: dict[int, int] = Counter()
    pieces: dict[int, list[int]] = {}
    for place, word in enumerate(words):
        for form, position, count in _fitting(index, word, text.endswith("*") and place == len(words) - 1):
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


def _words(index: Index, text: str) -> list[dict]:
    """A text's tokens, described. Looking them up in the corpus is much quicker than reading them."""
    spoken, typed = language(index.language), text.split()
    stems = spoken.stem([form.lower() for form in typed]) if "".join(typed).isalpha() else []
    known = [
        next((one for one in _with_stem(index, stem) if one["form"] == form and one["position"] == WHOLE), {})
        for form, stem in zip(typed, stems, strict=False)
    ]
    return known if known and all(known) else read_words([text], spoken)[0]


def _with_stem(index: Index, stem: str) -> list[dict]:
    table = _by_stem(index)
    return table[
        table["stem"].search_sorted(stem, "left") : table["stem"].search_sorted(stem, "right")
    ].to_dicts()


def _fitting(index: Index, word: dict, is_prefix: bool) -> list[tuple[int, int, int]]:
    """Where a word stands: the form, which piece of it, and how many pieces that has."""
    if is_prefix:
        table = _by_stem(index)
        return (
            table.filter(pl.col("key").str.starts_with(word["key"])).select("id", "position", "count").rows()
        )
    alike, synonyms = _with_stem(index, word["stem"]), []
    if word["kind"] != Kind.WORD:
        is_short_name = word["form"].isupper() and len(word["key"]) > 1  # US and WHO, not us and who
        alike = [o for o in alike if o["key"] == word["key"] and (o["form"].isupper() or not is_short_name)]
    else:
        wholes = [one for one in alike if one["position"] == WHOLE]
        others = _other_words(index, word, wholes)
        alike = [one for one in alike if one["form"] not in others]
        if (term := index.term_of(word["stem"])) >= 0:
            synonyms = list(
                set(np.flatnonzero(index.form_terms == term).tolist()) - {o["id"] for o in wholes}
            )
    return [(one["id"], one["position"], one["count"]) for one in alike] + [(s, WHOLE, 1) for s in synonyms]


def _other_words(index: Index, word: dict, forms: list[dict]) -> set[str]:
    """Forms that share a word's stem but not its sense: names (Steele for "steel"), and house for "housing"."""
    if language(index.language).capitalises_nouns:
        return set()
    lead: Counter[str] = Counter()  # of capitals over lower case, inside sentences
    for one in forms:
        lead[one["key"]] += int(index.form_counts["inside"][one["id"]]) * (
            1 if one["form"][0].isupper() else -1
        )
    singular = word["key"].removesuffix("s")
    is_noun = index.language == "en" and singular.endswith("ing")
    return {
        one["form"]
        for one in forms
        if one["key"].removesuffix("s") != singular
        and (is_noun or (one["form"][0].isupper() and lead[one["key"]] > 0))
    }


@lru_cache(maxsize=2)
def _by_stem(index: Index) -> pl.DataFrame:
    """The forms and the pieces of the hyphenated ones, in the order of their stems."""

    def build() -> dict:
        forms = index.spellings.with_row_index("id").with_columns(position=WHOLE, count=1)
        pieces = (
            forms.filter(pl.col("form").str.contains(r"\w-\w"), pl.col("kind") != Kind.LINK)
            .select("id", pl.col("form").str.split("-"))
            .with_columns(count=pl.col("form").list.len().cast(pl.Int32))
            .explode("form")
            .with_columns(position=pl.int_range(pl.len(), dtype=pl.Int32).over("id"))
        )
        pieces = pieces.drop("form").hstack(describe(pieces["form"], language(index.language)))
        return {"table": pl.concat([forms, pieces], how="diagonal").sort("stem").rechunk()}

    return index.cached("spellings by stem", build, by_words=False)["table"]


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
