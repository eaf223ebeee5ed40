"""Spellings to terms, as the whole corpus and the user's word list decide."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import joined, offsets, tally
from explorer.corpus.derived import Values
from explorer.corpus.wordlist import WordList
from explorer.text.languages import Language, language
from explorer.text.tokens import tokenize
from explorer.text.words import Kind, describe

if TYPE_CHECKING:
    from explorer.corpus.index import Index


def read_words(texts: Sequence[str], spoken: Language) -> list[list[dict]]:
    """Typed words, read as a corpus is: form, key, kind and stem for each token of each text."""
    if not texts:
        return []
    tokens = tokenize(pl.Series([text.encode(errors="replace").decode() for text in texts], dtype=pl.String))
    described = describe(tokens.forms, spoken).to_dicts()
    bounds = tokens.sentence_starts[tokens.text_sentences]
    return [[described[form] for form in tokens.ids[a:b]] for a, b in zip(bounds, bounds[1:], strict=False)]


def count_forms(index: "Index") -> Values:
    """How often each spelling occurs outside furniture: in all, and inside a sentence of a document's body.

    Only the second count shows a word's own case, since titles and openings are capitalised anyway.
    """
    furniture, is_mark = index.furniture, index.spellings["kind"].to_numpy() == Kind.PUNCTUATION
    parts = index.in_blocks(
        lambda first, last: _count_forms(
            index.tokens,
            index.sentence_starts,
            index.document_sentences[first : last + 1],
            index.title_sentences[first:last],
            furniture,
            is_mark,
        ),
        "Counting words",
    )
    total, inside = sum(parts, np.zeros((2, len(is_mark)), np.int64))
    return {"total": total, "inside": inside}


@njit(cache=True, nogil=True)
def _count_forms(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    title_sentences: np.ndarray,
    furniture: np.ndarray,
    is_mark: np.ndarray,
) -> np.ndarray:
    counts = np.zeros((2, len(is_mark)), np.int32)
    for document in range(len(title_sentences)):
        body = document_sentences[document] + title_sentences[document]
        for sentence in range(document_sentences[document], document_sentences[document + 1]):
            if not furniture[sentence]:
                inside = False
                for at in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
                    counts[0, tokens[at]] += 1
                    counts[1, tokens[at]] += inside
                    inside = sentence >= body and not is_mark[tokens[at]]
    return counts


def _single_words(texts: list[str], spoken: Language) -> list[dict | None]:
    """Each text as one described word, or None if it has several."""
    read = [[word for word in words if word["key"] != "'s"] for words in read_words(texts, spoken)]
    return [words[0] if len(words) == 1 else None for words in read]


def _synonyms(words: WordList, spoken: Language) -> tuple[dict[str, str], dict[str, str]]:
    """The stem that each synonym's stem is counted under, and the spelling that the user gave for that."""
    same = words.of("same")
    sources = _single_words([rule.word for rule in same], spoken)
    targets = _single_words([rule.target for rule in same], spoken)
    heads: dict[str, str] = {}
    chosen: dict[str, str] = {}
    for word, target in zip(sources, targets, strict=True):
        if word and target:
            old, head = heads.get(word["stem"], word["stem"]), heads.get(target["stem"], target["stem"])
            heads = {source: head if known == old else known for source, known in heads.items()} | {old: head}
            chosen.setdefault(head, target["form"])
    return heads, chosen


def under_word_list(described: pl.DataFrame, words: WordList, spoken: Language) -> pl.DataFrame:
    """Described forms with synonyms under one stem, and hidden words as stop words."""
    heads, _ = _synonyms(words, spoken)
    hidden = [
        word["stem"] for word in _single_words([rule.word for rule in words.of("hide")], spoken) if word
    ]
    stem = pl.col("stem").replace(heads) if heads else pl.col("stem")
    is_hidden = (pl.col("kind") == Kind.WORD) & stem.is_in([heads.get(word, word) for word in hidden])
    return described.with_columns(
        stem, kind=pl.when(is_hidden).then(pl.lit(Kind.STOP, pl.UInt8)).otherwise("kind")
    )


def build_lexicon(index: "Index") -> Values:
    """Each spelling's kind and term, and each term's stem and usual spelling. Terms are numbered by stem."""
    spoken = language(index.language)
    forms = under_word_list(index.counted_spellings, index.words, spoken)
    heads, chosen = _synonyms(index.words, spoken)
    stem, is_word = pl.col("stem"), pl.col("kind") == Kind.WORD
    terms = (
        forms.filter(is_word)
        .sort("stem", "inside", "total", "form", descending=[False, True, True, True])
        .unique("stem", keep="first", maintain_order=True)
        .select("stem", label=stem.replace_strict(chosen, default=pl.col("form")) if chosen else "form")
    )
    term_ids = forms.join(terms.with_row_index("term"), on="stem", how="left", maintain_order="left")
    form_terms = term_ids.select(pl.when(is_word).then(pl.col("term").cast(pl.Int32)).otherwise(-1))
    return {
        "form_kinds": forms["kind"].to_numpy(),
        "form_terms": form_terms.to_series().to_numpy(),
        "terms": terms,
        "synonyms": pl.DataFrame(list(heads.items()), {"stem": pl.String, "head": pl.String}, orient="row"),
    }


def count_terms(index: "Index") -> Values:
    """The parts of the documents-by-terms matrix, and each term's number of documents."""
    known = index.furniture, index.form_terms, len(index.terms)
    parts = index.in_blocks(
        lambda first, last: _count_terms(
            index.tokens,
            index.sentence_starts,
            index.document_sentences[first : last + 1],
            *known,
        ),
        "Counting terms",
    )
    terms, counts, lengths = joined(parts)
    starts = offsets(lengths).astype(np.int32 if len(terms) < 2**31 else np.int64)
    return {"data": counts, "indices": terms, "indptr": starts, "spread": tally(terms, len(index.terms))}


@njit(cache=True, nogil=True)
def _count_terms(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    furniture: np.ndarray,
    form_terms: np.ndarray,
    term_count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = sentence_starts[document_sentences[-1]] - sentence_starts[document_sentences[0]]
    terms, counts = np.empty(most, np.int32), np.empty(most, np.int32)
    lengths = np.empty(len(document_sentences) - 1, np.int64)
    places, size = np.zeros(term_count, np.int32), 0
    for document in range(len(lengths)):
        first = size
        for sentence in range(document_sentences[document], document_sentences[document + 1]):
            if furniture[sentence]:
                continue
            for at in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
                term = form_terms[tokens[at]]
                if term >= 0:
                    if places[term] <= first:
                        terms[size], counts[size] = term, 0
                        size = places[term] = size + 1
                    counts[places[term] - 1] += 1
        lengths[document] = size - first
    return terms[:size], counts[:size], lengths
