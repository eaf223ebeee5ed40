"""The runs of words that could be key phrases: nouns, with the nouns and adjectives before them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import polars as pl

from explorer.arrays import offsets, places_in_groups, ranges, row_cells
from explorer.corpus.batches import in_batches
from explorer.corpus.index import Index
from explorer.corpus.listed import Listed
from explorer.methods.keywords.forms import form_table
from explorer.progress import report
from explorer.text.hashing import hash_texts
from explorer.text.languages import WITH_TAGGER, Language, language

BATCH_TOKENS = 150_000
LONGEST_PHRASE = 4  # tokens
LEAST_SHARE = 0.2  # of a spelling's uses, for it to be taken as a noun or as a noun's modifier

T = TypeVar("T")


@dataclass(frozen=True)
class Batch:
    """The tokens of some documents, without page furniture and hidden phrases."""

    rows: np.ndarray
    positions: np.ndarray  # in the corpus's tokens
    documents: np.ndarray  # positions in `rows`
    places: np.ndarray  # in the document
    follows: np.ndarray  # whether the token before is in the same sentence
    in_title: np.ndarray
    words: pl.DataFrame  # a row of `form_table` for each token
    has_classes: bool  # whether the language has a tagger
    synonyms: pl.DataFrame  # start, length and label of what the word list shows under one name


def batches(index: Index, rows: np.ndarray, stage: str, work: Callable[[Batch], T]) -> Iterator[T]:
    """`work` on these documents in order, few enough at a time to bound memory. There is always one batch."""
    forms, listed = form_table(index), Listed(index.words, language(index.language))
    report(stage, 0, len(rows))
    return in_batches(
        index, rows, lambda part: work(_read(index, forms, listed, part)), stage=stage, tokens=BATCH_TOKENS
    )


def _read(index: Index, forms: pl.DataFrame, listed: Listed, rows: np.ndarray) -> Batch:
    documents, sentences = row_cells(index.document_sentences, rows)
    is_text = ~index.furniture[sentences]
    sentences, documents = sentences[is_text], documents[is_text]
    starts, ends = index.sentence_starts[sentences], index.sentence_starts[sentences + 1]
    in_title = np.repeat(sentences < index.bodies[rows[documents]], ends - starts)
    positions, documents = ranges(starts, ends), np.repeat(documents.astype(np.int32), ends - starts)
    follows = np.ones(len(positions), bool)
    follows[offsets(ends - starts)[:-1]] = False
    stems = forms["stem"].to_numpy()[index.tokens[positions]]
    if (hidden := listed.hidden(stems, follows)).any():
        follows &= ~np.roll(hidden, 1)
        positions, documents, in_title, follows, stems = (
            values[~hidden] for values in (positions, documents, in_title, follows, stems)
        )
    places = places_in_groups(documents)
    words = _in_context(
        forms[index.tokens[positions]], documents, follows, in_title, language(index.language)
    )
    has_classes, synonyms = index.language in WITH_TAGGER, listed.synonyms(stems, follows)
    return Batch(rows, positions, documents, places, follows, in_title, words, has_classes, synonyms)


def _in_context(
    words: pl.DataFrame, documents: np.ndarray, follows: np.ndarray, in_title: np.ndarray, spoken: Language
) -> pl.DataFrame:
    """Correct what each spelling usually is by the words next to it."""
    word = {name: words[name].to_numpy() for name in words.columns}
    cued = _before(word["before_verb"], follows) | _after(word["after_verb"], follows)
    is_verb = cued & (word["verb"] >= LEAST_SHARE)
    # Inside a sentence, a capital makes a name of any word: "Bank of Ireland".
    is_name = word["capital"] & follows & ~in_title & (not spoken.capitalises_nouns)
    name = np.maximum(word["name"], is_name)
    is_title = word["title"] & _after(name >= 0.5, follows)
    is_vague = word["date"] | word["title"]
    noun, nominal = (word[share] * ~is_verb for share in ("noun", "nominal"))
    # A document without a noun is still about its other words.
    has_noun = np.bincount(documents, (noun >= LEAST_SHARE) & ~is_vague)[documents] > 0
    stands_in = ~has_noun & (word["term"] >= 0)
    return words.with_columns(
        noun=np.maximum(noun, stands_in),
        nominal=np.maximum(nominal, stands_in),
        name_here=name,
        title=is_title,
        vague=is_vague & ~stands_in,
    )


def _before(values: np.ndarray, follows: np.ndarray) -> np.ndarray:
    """For each token, the value of the one before it in its sentence, or zero."""
    return np.roll(values, 1) * follows


def _after(values: np.ndarray, follows: np.ndarray) -> np.ndarray:
    return np.roll(values * follows, -1)


def find_phrases(batch: Batch) -> pl.DataFrame:
    """Every occurrence of a candidate, shortest first, then in text order.

    `fit` is how well its words suit a noun phrase, `whole` how likely that phrase starts and ends with it,
    `named` how likely it is a name, and `in_name` how likely it is cut out of a longer one.
    `key` is equal for equal stems in any corpus.
    """
    word = {name: batch.words[name].to_numpy() for name in batch.words.columns}
    keys, noun, name, linker, follows = (
        word["key"],
        word["noun"],
        word["name_here"],
        word["linker"],
        batch.follows,
    )
    before, after = partial(_before, follows=follows), partial(_after, follows=follows)
    nominal = word["nominal"] * ~word["title"]
    # "Distributed" modifies in "a distributed system" but not in "Congress distributed money".
    modifier = np.where(linker, before(noun), nominal + 0.5 * word["participle"] * (1 - before(noun)))
    opens, closes, leads_on = 1 - before(nominal), 1 - after(noun), after(linker)
    name_part = np.where(linker, before(name) * after(name), name)
    name_before, name_after = name * before(name_part * ~word["title"]), name * after(name_part)

    ends = np.flatnonzero((noun >= LEAST_SHARE) & ~word["title"])
    key, fit, loose = keys[ends], noun[ends], word["looseness"][ends]
    found = []
    for length in range(1, LONGEST_PHRASE + 1):
        starts = ends - length + 1
        columns = {
            "document": batch.documents[ends],
            "key": key,
            "start": starts,
            "length": np.full(len(ends), length),
            "fit": fit,
            "loose": loose,
            "named": name[starts] * name[ends],
            "leads_on": leads_on[ends],
            "whole": opens[starts] * closes[ends],
            "in_name": np.maximum(name_before[starts], name_after[ends]),
        }
        is_vague = (
            word["vague"][starts]
            if length == 1
            else (word["date"] & word["capital"])[starts] & (name[ends] < 0.5)
        )
        found.append(pl.DataFrame(columns).filter(~linker[starts] & ~is_vague))
        longer = follows[starts] & (modifier[starts - 1] >= LEAST_SHARE)
        ends, added = ends[longer], starts[longer] - 1
        key = (key[longer] ^ key[longer] >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + keys[added]
        fit, loose = fit[longer] * modifier[added], loose[longer] + word["looseness"][added]
    return _joined(pl.concat(found), batch)


def _joined(found: pl.DataFrame, batch: Batch) -> pl.DataFrame:
    """The candidates with one key for synonyms, and without the pieces of those."""
    if batch.synonyms.is_empty():
        return found
    starts, lengths = batch.synonyms["start"].to_numpy(), batch.synonyms["length"].to_numpy()
    longest = np.zeros(len(batch.positions), np.int64)  # of the synonyms that hold each token
    reach = longest.copy()  # and where they end
    np.maximum.at(longest, ranges(starts, starts + lengths), np.repeat(lengths, lengths))
    np.maximum.at(reach, ranges(starts, starts + lengths), np.repeat(starts + lengths, lengths))
    start, length = found["start"].to_numpy(), found["length"].to_numpy()
    keys = batch.synonyms.select("start", "length", joint=pl.Series(hash_texts(batch.synonyms["label"])))
    return (
        found.filter((length >= longest[start]) | (start + length > reach[start]))
        .join(keys, on=["start", "length"], how="left", maintain_order="left")
        .with_columns(key=pl.coalesce("joint", "key"))
        .drop("joint")
    )
