"""A shard: all that a batch of documents decides alone. It is built anywhere, in any order, and never changes."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import offsets
from explorer.text.hashing import hash_texts, mix
from explorer.text.tokens import tokenize

SKETCH_SIZE = 32
NO_SHINGLE = 0xFFFF


@dataclass(frozen=True)
class Shard:
    forms: pl.Series
    tokens: np.ndarray
    sentence_starts: np.ndarray
    document_sentences: np.ndarray
    title_sentences: np.ndarray  # how many of each document's sentences are its title
    sentence_hashes: np.ndarray  # of the words alone, so that "Updated 9:15" equals "Updated 10:40"
    sketches: np.ndarray  # min-hashes of each document's word triples, for finding copies


def full_texts(documents: pl.DataFrame) -> pl.Series:
    """What is read of each document: its title, then its text."""
    return documents["title"] + "\n\n" + documents["text"]


def build_shard(documents: pl.DataFrame) -> Shard:
    """Read the title and text of these documents."""
    texts = full_texts(documents)
    tokens = tokenize(texts)
    title_ends = (
        offsets(texts.str.len_bytes().to_numpy())[:-1] + documents["title"].str.len_bytes().to_numpy()
    )
    body_sentences = np.searchsorted(tokens.starts[tokens.sentence_starts[:-1]], title_ends)
    is_link = tokens.forms.str.contains("/", literal=True)
    sentence_hashes, sketches = _fingerprints(
        tokens.ids,
        tokens.sentence_starts,
        tokens.text_sentences,
        hash_texts(tokens.forms.str.to_lowercase()),
        (tokens.forms.str.contains(r"^[@#]?\w") & ~is_link).to_numpy(),
        (tokens.forms.str.contains(r"^[@#]?\p{L}") & ~is_link).to_numpy(),
    )
    return Shard(
        tokens.forms,
        tokens.ids,
        tokens.sentence_starts.copy(),
        tokens.text_sentences,
        body_sentences - tokens.text_sentences[:-1],
        sentence_hashes,
        sketches,
    )


@njit(cache=True, nogil=True)
def _fingerprints(
    tokens: np.ndarray,
    sentence_starts: np.ndarray,
    document_sentences: np.ndarray,
    form_hashes: np.ndarray,
    is_content: np.ndarray,
    is_word: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    hashes = np.empty(len(sentence_starts) - 1, np.uint64)
    sketches = np.full((len(document_sentences) - 1) * SKETCH_SIZE, NO_SHINGLE, np.uint16)
    for document in range(len(document_sentences) - 1):
        last = before_last = np.uint64(0)
        for sentence in range(document_sentences[document], document_sentences[document + 1]):
            words = np.uint64(0)
            for at in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
                form = tokens[at]
                if is_word[form]:
                    words = mix(words, form_hashes[form])
                if is_content[form]:
                    shingle = mix(mix(before_last, last >> np.uint64(1)), form_hashes[form])
                    before_last, last = last, form_hashes[form]
                    cell = document * SKETCH_SIZE + np.int64(shingle >> np.uint64(32)) % SKETCH_SIZE
                    sketches[cell] = min(sketches[cell], np.uint16(shingle >> np.uint64(48)))
            hashes[sentence] = words
    return hashes, sketches
