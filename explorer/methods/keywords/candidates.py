"""The runs of words that could be key phrases: nouns, with the nouns and adjectives before them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from explorer.arrays import offsets, owners, ranges
from explorer.corpus.index import Index
from explorer.corpus.wordclasses import WordClass, class_shares
from explorer.progress import report
from explorer.text.hashing import hash_texts

BATCH_TOKENS = 300_000
LONGEST_PHRASE = 4  # tokens
# The one stop word that may stand inside a phrase, as in "Bank of England" and "taux de chômage".
LINKERS = {
    "en": ["of"],
    "fr": ["de", "des", "du"],
    "es": ["de", "del"],
    "ca": ["de", "del"],
    "pt": ["de", "da", "do"],
    "it": ["di", "del", "della"],
    "nl": ["van"],
}
LEAST_SHARE = 0.2  # of a spelling's uses, for it to be taken as a noun or as a noun's modifier


def form_table(index: Index) -> pl.DataFrame:
    """What phrase finding needs to know of each spelling."""

    def build() -> dict[str, pl.DataFrame]:
        shares, terms = class_shares(index), index.form_terms
        is_word, form = terms >= 0, index.forms
        noun = shares[:, WordClass.NOUN] + shares[:, WordClass.PROPER]
        is_participle = form.str.contains("(?i)(ed|ing)$").to_numpy() & (index.language == "en")
        linkers = LINKERS.get(index.language, [])
        stems = pl.concat([index.stems, pl.Series([""])]).gather(terms)
        table = pl.DataFrame(
            {
                "term": terms,
                "key": hash_texts(stems),
                "letters": pl.concat([index.terms, pl.Series([""])]).gather(terms).str.len_chars(),
                "noun": noun * is_word,
                "nominal": (noun + shares[:, WordClass.ADJECTIVE]) * is_word,
                "participle": shares[:, WordClass.VERB] * is_word * is_participle,
                "name": shares[:, WordClass.PROPER] * is_word * form.str.contains(r"\p{Lu}").to_numpy(),
                "linker": form.str.to_lowercase().is_in(linkers) & pl.Series(~is_word),
            }
        )
        return {"table": table}

    return index.cached("keyword forms 1", build)["table"]


@dataclass(frozen=True)
class Batch:
    """The tokens of some documents, without page furniture."""

    rows: np.ndarray
    positions: np.ndarray  # in the corpus's tokens
    documents: np.ndarray  # positions in `rows`
    places: np.ndarray  # in the document
    follows: np.ndarray  # whether the token before is in the same sentence
    in_title: np.ndarray
    words: pl.DataFrame  # a row of `form_table` for each token


def document_lengths(index: Index, rows: np.ndarray) -> np.ndarray:
    starts, sentences = index.sentence_starts, index.document_sentences
    return starts[sentences[rows + 1]] - starts[sentences[rows]]


def sample_rows(index: Index, rows: np.ndarray, tokens: int) -> np.ndarray:
    """All of these rows, or as many as hold about this many tokens, chosen by their text alone."""
    lengths = document_lengths(index, rows)
    if lengths.sum() <= tokens:
        return rows
    rows, lengths = rows[lengths > 0], lengths[lengths > 0]
    hashes, sentences = index.stored.arrays["sentence_hashes"], index.document_sentences
    order = np.argsort(hashes[sentences[rows]] + 3 * hashes[sentences[rows + 1] - 1], kind="stable")
    return np.sort(rows[order[offsets(lengths[order])[:-1] < tokens]])


def batches(index: Index, rows: np.ndarray, stage: str) -> Iterator[Batch]:
    """These documents in order, few enough at a time to bound memory. There is always one batch."""
    forms, done = form_table(index), 0
    starts = offsets(document_lengths(index, rows))[:-1]
    for part in np.split(rows, np.flatnonzero(np.diff(starts // BATCH_TOKENS)) + 1):
        report(stage, done, len(rows))
        done += len(part)
        yield _read(index, forms, part)


def _read(index: Index, forms: pl.DataFrame, rows: np.ndarray) -> Batch:
    first, last = index.document_sentences[rows], index.document_sentences[rows + 1]
    sentences, documents = ranges(first, last), owners(offsets(last - first))
    is_text = ~index.furniture[sentences]
    sentences, documents = sentences[is_text], documents[is_text]
    starts, ends = index.sentence_starts[sentences], index.sentence_starts[sentences + 1]
    in_title = np.repeat(sentences < (first + index.title_sentences[rows])[documents], ends - starts)
    positions, documents = ranges(starts, ends), np.repeat(documents, ends - starts)
    follows = np.ones(len(positions), bool)
    follows[offsets(ends - starts)[:-1]] = False
    places = np.arange(len(positions)) - offsets(np.bincount(documents))[documents]
    words = forms[index.tokens[positions]]
    # A document without a noun is still about its other words.
    has_noun = np.bincount(documents, words["noun"].to_numpy() >= LEAST_SHARE)[documents] > 0
    stands_in = pl.lit(pl.Series(~has_noun)) & (pl.col("term") >= 0)
    words = words.with_columns(pl.when(~stands_in).then(pl.col("noun", "nominal")).otherwise(1))
    return Batch(rows, positions, documents, places, follows, in_title, words)


def find_phrases(batch: Batch) -> pl.DataFrame:
    """Every occurrence of a candidate, shortest first, then in text order.

    `fit` is how well its words suit a noun phrase, `whole` how likely that phrase starts and ends with it,
    and `in_name` how likely it is cut out of a longer name. `key` is equal for equal stems in any corpus.
    """
    keys, noun, nominal, participle, name, linker = (
        batch.words[column].to_numpy()
        for column in ("key", "noun", "nominal", "participle", "name", "linker")
    )
    follows = batch.follows

    def before(values: np.ndarray) -> np.ndarray:
        return np.roll(values, 1) * follows

    def after(values: np.ndarray) -> np.ndarray:
        return np.roll(values * follows, -1)

    # "Distributed" modifies in "a distributed system" but not in "Congress distributed money".
    modifier = nominal + 0.5 * participle * (1 - before(noun))
    modifier = np.where(linker, before(noun), modifier)
    opens, closes = 1 - before(nominal), 1 - after(noun)
    name_before, name_after = name * before(name), name * after(name)
    leads_on = after(linker)

    ends = np.flatnonzero(noun >= LEAST_SHARE)
    key, fit, linked = keys[ends], noun[ends], np.zeros(len(ends), bool)
    found = []
    for length in range(1, LONGEST_PHRASE + 1):
        starts = ends - length + 1
        columns = {
            "document": batch.documents[ends],
            "key": key,
            "start": starts,
            "length": np.full(len(ends), length),
            "fit": fit,
            "linked": linked,
            "leads_on": leads_on[ends],
            "whole": opens[starts] * closes[ends],
            "in_name": np.maximum(name_before[starts], name_after[ends]),
        }
        found.append(pl.DataFrame(columns).filter(~linker[starts]))
        longer = follows[starts] & (modifier[starts - 1] >= LEAST_SHARE)
        ends, added = ends[longer], starts[longer] - 1
        key = (key[longer] ^ key[longer] >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15) + keys[added]
        fit, linked = fit[longer] * modifier[added], linked[longer] | linker[added]
    return pl.concat(found)
