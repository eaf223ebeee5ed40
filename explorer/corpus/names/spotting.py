"""Passes over the tokens: runs of capitalised words that may be names, and the mentions of known names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import joined, offsets
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.trie import step, trie_of
from explorer.text.hashing import hash_texts, mix
from explorer.text.words import Kind

LONGEST_NAME = 8  # words
WORDLIKE = 0.1  # share in lower case from which a word is of the language, not just of names
PARTICLES = frozenset(
    [
        "of",
        "for",
        "the",
        "&",
        "&amp;",
        "de",
        "del",
        "da",
        "di",
        "du",
        "la",
        "le",
        "van",
        "von",
        "bin",
        "al",
        "el",
    ]
)

# What a form can be in a name, as bits.
CAPITAL, PARTICLE, ORDINARY, LAST, LOWER, MARK = 1, 2, 4, 8, 16, 32

Name = tuple[str, ...]


@dataclass(frozen=True)
class NameWords:
    """The forms as parts of names. GERMANY and Germany are one word, as are U.S., US and US-led."""

    words: pl.Series  # in ascending order
    hashes: np.ndarray
    lower_shares: np.ndarray  # how often each word is written in lower case where the writer has a choice
    inside: np.ndarray  # how often it is capitalised there
    form_words: np.ndarray
    roles: np.ndarray


def name_words(index: Index) -> NameWords:
    form, key, kind, word = pl.col("form"), pl.col("key"), pl.col("kind"), pl.col("word")
    table = index.counted_spellings
    is_lower = form.str.contains(r"^[\p{Ll}\p{Lo}][^\p{Lu}]*$")
    lower = table.filter(is_lower).group_by("key").agg(lower=pl.col("total").sum())
    frequent = lower.filter(pl.col("lower") > 2, key.str.len_chars() > 2)["key"].implode()
    suffix = form.str.extract(r"^\p{Lu}[^-]+-(\p{Ll}+)$")
    is_suffixed = (
        suffix.is_in(frequent) & (suffix.str.len_chars() > 4) | suffix.str.ends_with("ed")
    ).fill_null(False)
    is_capital = (
        form.str.contains(r"^(\p{Ll}{1,2}['-]?)?\p{Lu}")
        & ~form.str.contains(r"^(I|I'.*|A|The|THE)$")
        & (kind <= Kind.STOP)
    )
    table = table.with_columns(
        capital=is_capital,
        last=is_suffixed,
        word=pl.when(is_suffixed).then(form.str.extract(r"^([^-]+)")).otherwise(form),
    ).with_columns(
        word=pl.when(word.str.len_chars() > 2)
        .then(word.str.replace_all(".", "", literal=True))
        .otherwise(word)
    )
    capitals = (
        table.with_row_index("id")
        .filter(pl.col("capital") | form.is_in(list(PARTICLES)))
        .with_columns(key=word.str.to_lowercase())
        .with_columns(
            usual=word.sort_by("inside", "total", "word").last().over("key", "capital"),
            upper=pl.col("inside").sum().over("key", "capital"),
        )
        .join(lower, on="key", how="left", maintain_order="left")
        .with_columns(lower=pl.col("lower").fill_null(0))
    )
    # WHO is not Who, though each may be written for the other at a sentence's start.
    is_acronym = (
        (word.str.to_uppercase() == word)
        & (word.str.len_chars().is_between(2, pl.when(kind == Kind.STOP).then(3).otherwise(4)))
        & (pl.col("inside") > 0)
    )
    has_choice = pl.col("lower") + pl.col("upper")
    share = pl.when(kind == Kind.STOP).then(1.0).otherwise(pl.col("lower") / has_choice.clip(1))
    capitals = capitals.with_columns(
        word=pl.when(word.str.contains(r"\p{Ll}") | (kind == Kind.STOP) | (is_acronym & (share > WORDLIKE)))
        .then(word)
        .otherwise("usual"),
        share=pl.when(is_acronym).then(0.0).otherwise(share),
    ).with_columns(number=word.rank("dense").cast(pl.Int32) - 1)
    words = capitals.group_by("word").agg(pl.col("share").min(), pl.col("inside").sum()).sort("word")
    ids = capitals["id"].to_numpy()
    form_words = np.full(len(table), -1, np.int32)
    form_words[ids] = capitals["number"].to_numpy()
    roles = (
        table.select(
            CAPITAL * pl.col("capital")
            + PARTICLE * form.is_in(list(PARTICLES))
            + LAST * pl.col("last")
            + LOWER * (is_lower & (kind == Kind.WORD))
            + MARK * (kind == Kind.PUNCTUATION)
        )
        .to_series()
        .to_numpy()
        .astype(np.uint8)
    )
    roles[ids[capitals["share"].to_numpy() >= 0.5]] |= ORDINARY
    return NameWords(
        words["word"],
        hash_texts(words["word"]),
        words["share"].to_numpy(),
        words["inside"].to_numpy(),
        form_words,
        roles,
    )


def find_runs(index: Index, words: NameWords) -> tuple[np.ndarray, ...]:
    """Runs of capitalised words outside furniture and copies: first token, length, sentence and hash."""
    wanted = ~index.furniture & np.repeat(index.is_original, np.diff(index.document_sentences))
    known = index.tokens, index.sentence_starts, wanted, words.roles, words.form_words, words.hashes
    bounds = index.document_sentences
    return joined(
        index.in_blocks(lambda a, b: _runs(bounds[a], bounds[b], *known), "Finding capitalised words")
    )


@njit(cache=True, nogil=True)
def _is_headline(tokens: np.ndarray, start: int, end: int, roles: np.ndarray) -> bool:
    """Whether capitals tell nothing here, because no content word is in lower case."""
    for at in range(start, end):  # noqa: SIM110 (numba compiles no generators)
        if roles[tokens[at]] & LOWER:
            return False
    return True


@njit(cache=True, nogil=True)
def _runs(
    first: int,
    last: int,
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    wanted: np.ndarray,
    roles: np.ndarray,
    form_words: np.ndarray,
    hashes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    most = sentence_starts[last] - sentence_starts[first]
    starts, lengths = np.empty(most, np.int64), np.empty(most, np.uint8)
    sentences, keys = np.empty(most, np.int32), np.empty(most, np.uint64)
    count = 0
    for sentence in range(first, last):
        if not wanted[sentence]:
            continue
        opening, end = sentence_starts[sentence], sentence_starts[sentence + 1]
        barred = ORDINARY if _is_headline(tokens, opening, end, roles) else 0
        at = opening
        while at < end:
            role = roles[tokens[at]]
            if not role & CAPITAL or (
                role & ORDINARY and (barred or at == opening or roles[tokens[at - 1]] & MARK)
            ):
                at += 1
                continue
            start = ahead = at
            key = running = np.uint64(0)
            while ahead < end and ahead - at < 3 and ahead - start < LONGEST_NAME:
                role = roles[tokens[ahead]]
                is_capital = role & CAPITAL and not role & barred
                if not is_capital and not role & PARTICLE:
                    break
                running = mix(running, hashes[form_words[tokens[ahead]]])
                ahead += 1
                if is_capital:
                    at, key = ahead, running
                if role & LAST:
                    break
            starts[count], lengths[count], sentences[count], keys[count] = start, at - start, sentence, key
            count += 1
    return starts[:count], lengths[:count], sentences[:count], keys[:count]


def find_mentions(
    index: Index, words: NameWords, names: Sequence[Name], is_person: np.ndarray, titles: frozenset[str]
) -> Values:
    """The longest known name at each place in the text.

    Each mention has its first token (`starts`), `lengths`, `sentences`, the name `found`, the form that comes `after`
    it, whether it is `in_title` or `in_brackets`, and its `gaps` to the next: 0 or 1 tokens, or 2 for further off.
    """
    used = pl.Series(sorted({word for name in names for word in name}), dtype=pl.String)
    numbers = dict(zip(used, words.words.search_sorted(used), strict=True))
    runs = {tuple(numbers[word] for word in name): number for number, name in enumerate(names)}
    trie = trie_of(runs, np.full(len(words.words), -1), -1)
    is_namelike = (words.lower_shares < 0.5) & ~words.words.is_in(list(titles)).to_numpy()
    known = index.tokens, index.sentence_starts, index.furniture, words.roles, words.form_words
    is_before, is_after = (index.forms.is_in(list(marks)).to_numpy() for marks in ("()/|©[]", ")/]"))

    def search(first: int, last: int) -> tuple[np.ndarray, ...]:
        bounds = index.document_sentences[first : last + 1]
        starts, lengths, sentences, found = _mentions(
            bounds[0], bounds[-1], *known, *trie, is_person, is_namelike
        )
        ends, counts = starts + lengths, np.diff(np.searchsorted(sentences, bounds))
        after, gaps = index.tokens.take(ends, mode="clip"), np.full(len(starts), 2, np.uint8)
        gaps[:-1] = np.where(sentences[1:] == sentences[:-1], np.minimum(starts[1:] - ends[:-1], 2), 2)
        in_title = sentences < np.repeat(index.bodies[first:last], counts)
        in_brackets = is_before[index.tokens[starts - 1]] | is_after[after]
        return starts, lengths, sentences, found, after, in_title, in_brackets, gaps, counts

    *columns, counts = joined(index.in_blocks(search, "Finding names"))
    parts = "starts", "lengths", "sentences", "found", "after", "in_title", "in_brackets", "gaps"
    return dict(zip(parts, columns, strict=True), document_mentions=offsets(counts))


@njit(cache=True, nogil=True)
def _mentions(
    first: int,
    last: int,
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    furniture: np.ndarray,
    roles: np.ndarray,
    form_words: np.ndarray,
    edge_starts: np.ndarray,
    edges: np.ndarray,
    node_names: np.ndarray,
    is_person: np.ndarray,
    is_namelike: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    most = sentence_starts[last] - sentence_starts[first]
    starts, lengths = np.empty(most, np.int64), np.empty(most, np.uint8)
    sentences, found = np.empty(most, np.int32), np.empty(most, np.int32)
    count = 0
    for sentence in range(first, last):
        opening, end = sentence_starts[sentence], sentence_starts[sentence + 1]
        is_headline = _is_headline(tokens, opening, end, roles)
        at = end if furniture[sentence] else opening
        while at < end:
            role = roles[tokens[at]]
            if not role & CAPITAL:
                at += 1
                continue
            node, ahead = form_words[tokens[at]], at + 1
            name, name_end = node_names[node], ahead
            while ahead < end and form_words[tokens[ahead]] >= 0:
                node, ahead = step(edge_starts, edges, node, form_words[tokens[ahead]]), ahead + 1
                if node < 0:
                    break
                if node_names[node] >= 0:
                    name, name_end = node_names[node], ahead
            if name >= 0 and name_end == at + 1:
                if role & ORDINARY and (is_headline or at == opening or roles[tokens[at - 1]] & MARK):
                    name = -1
                elif is_person[name] and not is_headline:  # half of a name that is not known
                    for beside in (at - 1, at + 1):
                        is_capital = opening <= beside < end and roles[tokens[beside]] & CAPITAL
                        if is_capital and is_namelike[form_words[tokens[beside]]]:
                            name = -1
            if name >= 0:
                starts[count], lengths[count], sentences[count], found[count] = (
                    at,
                    name_end - at,
                    sentence,
                    name,
                )
                count += 1
            at = name_end
    return starts[:count], lengths[:count], sentences[:count], found[:count]
