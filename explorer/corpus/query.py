"""Queries: words and "quoted phrases", joined by AND (or nothing), OR and NOT (or -), with brackets and word*.

AND binds more tightly than OR. A word matches its other forms and the hyphenated words that hold it.
Furniture is not searched.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import in_parts
from explorer.corpus.index import Index
from explorer.corpus.lexicon import read_words
from explorer.errors import InputError
from explorer.text.languages import language
from explorer.text.words import Kind

LONGEST_QUERY = 5_000  # characters
DEEPEST_QUERY = 50  # brackets within brackets
LONGEST_PHRASE = 60  # words

_PARTS = re.compile(r'"[^"]*"|[()"]|-(?=["(\w])|[^\s()"]+')
_DASH = re.compile(r'-(?![\w"(])')  # as in a pasted headline; it excludes nothing
_QUOTES = str.maketrans("“”„«»", '"""""')


@dataclass(frozen=True)
class Query:
    """A word or phrase (`text`), or an `operator` over `parts`."""

    operator: str = ""
    parts: tuple["Query", ...] = ()
    text: str = ""

    @property
    def reading(self) -> str:
        """How the query was understood."""
        if not self.operator:
            return f'"{self.text}"' if " " in self.text else self.text
        parts = [f"({part.reading})" if len(part.parts) > 1 else part.reading for part in self.parts]
        return f"NOT {parts[0]}" if self.operator == "NOT" else f" {self.operator} ".join(parts)

    @property
    def words(self) -> tuple[str, ...]:
        """The words and phrases that are asked for, and so worth marking."""
        if self.operator == "NOT":
            return ()
        return tuple(word for part in self.parts for word in part.words) if self.operator else (self.text,)

    def mask(self, index: Index) -> np.ndarray:
        if not self.operator:
            found = np.zeros(index.size, bool)
            found[holding(index, self.text)] = True
            return found
        masks = [part.mask(index) for part in self.parts]
        if self.operator == "NOT":
            return ~masks[0]
        return np.all(masks, axis=0) if self.operator == "AND" else np.any(masks, axis=0)


def parse(text: str) -> Query:
    """Read a query. Operators count in any letter case; quote one to search for it."""
    if len(text) > LONGEST_QUERY:
        raise InputError(f"The query has more than {LONGEST_QUERY:,} characters.")
    parts = [
        part
        for part in _PARTS.findall(_DASH.sub(" ", text.translate(_QUOTES)))
        if re.search(r'[\w()"]|^-$', part)
    ][::-1]

    def next_is(*wanted: str) -> bool:
        return bool(parts) and parts[-1].upper() in wanted

    def fail(problem: str) -> InputError:
        return InputError(f"The query {text!r} {problem}.")

    def either(depth: int) -> Query:
        options = [both(depth)]
        while next_is("OR"):
            parts.pop()
            options.append(both(depth))
        return Query("OR", tuple(options)) if len(options) > 1 else options[0]

    def both(depth: int) -> Query:
        needed = [single(depth)]
        while parts and not next_is("OR", ")"):
            if next_is("AND"):
                parts.pop()
            needed.append(single(depth))
        return Query("AND", tuple(needed)) if len(needed) > 1 else needed[0]

    def single(depth: int) -> Query:
        if depth > DEEPEST_QUERY:
            raise fail(f"is nested more than {DEEPEST_QUERY} deep")
        if not parts or next_is("AND", "OR", ")"):
            raise fail("lacks a word " + (f"before {parts[-1]}" if parts else "at its end"))
        part = parts.pop()
        if part.upper() in ("NOT", "-"):
            return Query("NOT", (single(depth + 1),))
        if part == "(":
            inner = either(depth + 1)
            if not parts:
                raise fail("opens a bracket that it does not close")
            parts.pop()
            return inner
        if not re.search(r"\w", part):
            raise fail("has a quotation mark without a phrase or a partner")
        return Query(text=" ".join(part.strip('"').split()))

    query = either(0)
    if parts:
        raise fail("closes a bracket that it did not open")
    return query


def holding(index: Index, text: str) -> np.ndarray:
    """The rows of the documents that hold this word or phrase."""
    found, furniture = np.zeros(index.size, bool), index.furniture
    for pattern in patterns(index, text):

        def search(first: int, last: int, pattern: Pattern = pattern) -> np.ndarray:
            sentences = index.document_sentences[first : last + 1]
            return _search(index.tokens, index.sentence_starts, sentences, furniture, *pattern)

        found |= np.concatenate(in_parts(search, index.size))
    return np.flatnonzero(found)


# For each form, the places of a phrase at which it may start and how many it fills; and the phrase's length.
Pattern = tuple[np.ndarray, np.ndarray, int]


@lru_cache(maxsize=16)
def patterns(index: Index, text: str) -> list[Pattern]:
    """The ways in which a word or phrase may be spelled: itself, and its synonyms in the word list."""
    spellings = {text.casefold(): text}
    for _ in range(2):  # twice, to reach the other synonyms of a synonym's target
        for rule in index.words.of("same"):
            if {rule.word.casefold(), rule.target.casefold()} & spellings.keys():
                spellings = {word.casefold(): word for word in (rule.word, rule.target)} | spellings
    return [_pattern(index, spelling) for spelling in spellings.values()]


def _pattern(index: Index, text: str) -> Pattern:
    [words] = read_words([re.sub(r"(?<=\w)[-‐‑](?=\w)", " ", text)], language(index.language))
    words = [word for word in words if word["kind"] != Kind.PUNCTUATION]
    if len(words) > LONGEST_PHRASE:
        raise InputError(f"A phrase may have {LONGEST_PHRASE} words at most.")
    spellings, pieces = index.spellings, _pieces(index)
    places = np.zeros(len(spellings), np.int64)
    widths = (spellings["kind"] != Kind.PUNCTUATION).to_numpy().astype(np.int8)
    piece_places = np.zeros(len(pieces), np.int64)
    for place, word in enumerate(words):
        if text.endswith("*") and place == len(words) - 1:
            matches = pl.col("key").str.starts_with(word["key"])
        elif word["kind"] != Kind.WORD:
            matches = pl.col("key") == word["key"]
            if word["form"].isupper() and len(word["key"]) > 1:  # US and WHO, not us and who
                matches &= pl.col("form").str.to_uppercase() == pl.col("form")
        else:
            others = _other_words(index, word)
            matches = (pl.col("stem") == word["stem"]) & ~pl.col("form").is_in(others.implode())
            if (term := index.term_of(word["stem"])) >= 0:
                synonyms = (index.form_terms == term) & (spellings["stem"] != word["stem"]).to_numpy()
                places[synonyms] |= 1 << place
        places[spellings.select(matches).to_series().to_numpy()] |= 1 << place
        piece_places[pieces.select(matches).to_series().to_numpy()] |= 1 << place
    # A hyphenated form matches where its pieces match in a row; it may overhang either end of the phrase.
    whole, position, count = (pieces[name].to_numpy() for name in ("whole", "position", "count"))
    for form in np.unique(whole[piece_places > 0]).tolist():
        first = np.searchsorted(whole, form)
        own = piece_places[first : first + count[first]].tolist()
        for skipped in position[first : first + count[first]].tolist():
            for place in range(1 if skipped else len(words)):
                run = own[skipped : skipped + len(words) - place]
                if all(bits >> (place + step) & 1 for step, bits in enumerate(run)):
                    places[form] |= 1 << place
                    widths[form] = len(run)
    return places, widths, len(words)


def _other_words(index: Index, word: dict) -> pl.Series:
    """Forms that share a word's stem but not its sense: names (Steele for "steel"), and house for "housing"."""
    if language(index.language).capitalises_nouns:
        return index.forms.clear()
    key, is_capital = pl.col("key"), pl.col("form").str.contains(r"^\p{Lu}")
    in_capitals, in_lower = (
        (pl.col("inside") * case).sum().over("key") for case in (is_capital, ~is_capital)
    )
    is_other_word = key.str.strip_suffix("s") != word["key"].removesuffix("s")
    forms = index.counted_spellings.filter(pl.col("stem") == word["stem"])
    is_noun = index.language == "en" and word["key"].removesuffix("s").endswith("ing")
    return forms.filter(is_other_word, (is_capital & (in_capitals > in_lower)) | is_noun)["form"]


def _pieces(index: Index) -> pl.DataFrame:
    """The parts of hyphenated forms, described as forms are."""
    from explorer.text.words import describe

    def build() -> dict:
        pieces = (
            index.spellings.with_row_index("whole")
            .filter(pl.col("form").str.contains(r"\w-\w"), pl.col("kind") != Kind.LINK)
            .select("whole", pl.col("form").str.split("-"))
            .with_columns(count=pl.col("form").list.len().cast(pl.Int64))
            .explode("form")
            .with_columns(position=pl.int_range(pl.len()).over("whole"))
        )
        return {"table": pieces.drop("form").hstack(describe(pieces["form"], language(index.language)))}

    return index.cached("pieces", build, by_words=False)["table"]


@njit(cache=True, nogil=True)
def match_end(
    tokens: np.ndarray, at: int, end: int, places: np.ndarray, widths: np.ndarray, length: int
) -> int:
    """Where the phrase ends if it starts at token `at`, else 0. Punctuation inside it is passed over."""
    place = 0
    while at < end and place < length:
        if places[tokens[at]] >> place & 1:
            place += max(widths[tokens[at]], 1)
        elif widths[tokens[at]] or place == 0:
            return 0
        at += 1
    return at if place >= length > 0 else 0


@njit(cache=True, nogil=True)
def _search(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    furniture: np.ndarray,
    places: np.ndarray,
    widths: np.ndarray,
    length: int,
) -> np.ndarray:
    found = np.zeros(len(document_sentences) - 1, np.bool_)
    for document in range(len(found)):
        for sentence in range(document_sentences[document], document_sentences[document + 1]):
            end = sentence_starts[sentence + 1]
            if found[document]:
                break
            if not furniture[sentence]:
                for at in range(sentence_starts[sentence], end):
                    if places[tokens[at]] & 1 and match_end(tokens, at, end, places, widths, length):
                        found[document] = True
    return found
