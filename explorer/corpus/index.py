"""The whole stored corpus as arrays. What the corpus as a whole decides is computed on first use and kept beside it."""

import hashlib
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import polars as pl

from explorer.arrays import cores, on_all_cores
from explorer.corpus.derived import Values, remembered
from explorer.corpus.mapping import let_go
from explorer.corpus.store import Stored
from explorer.corpus.wordlist import WordList
from explorer.progress import report
from explorer.text.languages import language
from explorer.text.models import model_setting
from explorer.text.words import Kind, describe

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from explorer.corpus.names import Names

NO_DATE = np.iinfo(np.int32).min
RULES = 28  # raise it with any change to what is derived, so that kept values are built again
LONGEST_POST = 100  # tokens
BLOCK_TOKENS = 2**22
HELD_BLOCKS = 48  # read before their pages are let go

T = TypeVar("T")


class Index:
    """Documents are numbered by row. Arrays are read-only and shared between processes."""

    def __init__(self, stored: Stored, words: WordList) -> None:
        self.stored, self.words = stored, words
        self.folder, self.language = stored.folder, stored.manifest.language
        self.tokens = stored.arrays["tokens"]
        self.sentence_starts = stored.arrays["sentence_starts"]
        self.document_sentences = stored.arrays["document_sentences"]
        self.title_sentences = stored.arrays["title_sentences"]
        self.size = len(self.title_sentences)
        self.model = os.environ.get(model_setting(self.language), "")  # if the user names one
        self._revision = f"{stored.manifest.revision} {RULES} {self.model}"
        self.fingerprint = hashlib.sha256(f"{self._revision} {words.rules}".encode()).hexdigest()[:32]

    def cached(self, name: str, build: Callable[[], Values], *, by_words: bool = True) -> Values:
        """The arrays and polars tables that `build` gives, built once for these documents and this word list.

        Pass `by_words=False` for what the word list cannot change.
        """
        key = f"{self.fingerprint if by_words else self._revision} {name}"
        return remembered(self.folder / "derived", key, build, limit=6 * self.tokens.nbytes)

    def in_blocks(self, work: Callable[[int, int], T], stage: str = "") -> Iterator[T]:
        """`work(first, last)` over all rows, a few million tokens at a time, on all cores and in order."""
        count = max(len(self.tokens) // BLOCK_TOKENS, cores() if self.size > 1000 else 1)
        cuts = np.searchsorted(self.document_starts, np.arange(count) * len(self.tokens) // count)
        for done, found in enumerate(on_all_cores(work, sorted({*cuts.tolist(), self.size})), 1):
            if done % HELD_BLOCKS == 0:
                let_go()
            if stage:
                report(stage, done, count)
            yield found

    def sample(
        self, rows: np.ndarray, *, documents: int | None = None, tokens: int | None = None
    ) -> np.ndarray:
        """As many of `rows` as fit both limits, and at least one. They are drawn, and ordered, by their words."""
        drawn = rows[np.argsort(self.draws[rows], kind="stable")[:documents]]
        if tokens is None:
            return drawn
        return drawn[: max(1, int(np.searchsorted(np.cumsum(self.lengths(drawn)), tokens, "right")))]

    def lengths(self, rows: np.ndarray) -> np.ndarray:
        """The number of tokens in each of these documents."""
        return self.document_starts[rows + 1] - self.document_starts[rows]

    def state_folder(self, name: str) -> Path:
        """A place for what outlives an append. Whoever reads it checks that it still fits the documents."""
        return self.folder / "state" / name

    @property
    def table(self) -> pl.DataFrame:
        return self.stored.documents

    @property
    def forms(self) -> pl.Series:
        return self.stored.forms

    @cached_property
    def document_starts(self) -> np.ndarray:
        """Each document's first token, followed by the number of tokens."""
        return self.sentence_starts[self.document_sentences]

    @cached_property
    def bodies(self) -> np.ndarray:
        """Each document's first sentence after its title."""
        return self.document_sentences[:-1] + self.title_sentences

    @cached_property
    def days(self) -> np.ndarray:
        """Days since 1970 in UTC, or NO_DATE."""
        return self.table["date"].dt.date().cast(pl.Int32).fill_null(NO_DATE).rechunk().to_numpy()

    @cached_property
    def sources(self) -> list[str]:
        return self.table["source"].drop_nulls().unique().sort().to_list()

    @cached_property
    def source_ids(self) -> np.ndarray:
        """Positions in `sources`, or -1."""
        return (self.table["source"].rank("dense").cast(pl.Int32).fill_null(0) - 1).rechunk().to_numpy()

    @cached_property
    def original(self) -> np.ndarray:
        """For each document, the first row among its copies."""

        def build() -> Values:
            from explorer.corpus.copies import find_originals

            return {"original": find_originals(self.stored.arrays["sketches"])}

        return self.cached("copies", build, by_words=False)["original"]

    @cached_property
    def is_original(self) -> np.ndarray:
        return self.original == np.arange(self.size)

    @cached_property
    def draws(self) -> np.ndarray:
        """A random number for each document that depends on its words and not on its row, to sample by."""

        def build() -> Values:
            from explorer.corpus.copies import whole_keys

            return {"draws": whole_keys(self.stored.arrays["sketches"])}

        return self.cached("draws", build, by_words=False)["draws"]

    @cached_property
    def spellings(self) -> pl.DataFrame:
        """What each form decides alone, before the word list: form, key, kind and stem."""
        build = lambda: {"table": describe(self.forms, language(self.language))}  # noqa: E731
        return self.cached("spellings", build, by_words=False)["table"]

    @cached_property
    def furniture(self) -> np.ndarray:
        """For each sentence, whether the analyses skip it."""

        def build() -> Values:
            from explorer.corpus.furniture import find_furniture

            return {"furniture": find_furniture(self)}

        return self.cached("furniture", build, by_words=False)["furniture"]

    @cached_property
    def unsearched(self) -> np.ndarray:
        """For each sentence, whether a search skips it. A post's recurring hashtag or slogan is its author's own."""

        def build() -> Values:
            is_post = (self.title_sentences == 0) & (np.diff(self.document_starts) <= LONGEST_POST)
            return {"unsearched": self.furniture & ~np.repeat(is_post, np.diff(self.document_sentences))}

        return self.cached("unsearched", build, by_words=False)["unsearched"]

    @cached_property
    def form_counts(self) -> Values:
        from explorer.corpus.lexicon import count_forms

        return self.cached("form counts", lambda: count_forms(self), by_words=False)

    @property
    def counted_spellings(self) -> pl.DataFrame:
        """`spellings` with the columns of `form_counts`."""
        return self.spellings.with_columns(
            pl.Series(name, counts) for name, counts in self.form_counts.items()
        )

    @cached_property
    def _lexicon(self) -> Values:
        from explorer.corpus.lexicon import build_lexicon

        return self.cached("lexicon", lambda: build_lexicon(self))

    @property
    def form_kinds(self) -> np.ndarray:
        return self._lexicon["form_kinds"]

    @property
    def form_terms(self) -> np.ndarray:
        """Each form's term, or -1 if it is no content word."""
        return self._lexicon["form_terms"]

    @property
    def terms(self) -> pl.Series:
        """Each term's usual spelling."""
        return self._lexicon["terms"]["label"]

    @property
    def stems(self) -> pl.Series:
        """Each term's stem, in ascending order."""
        return self._lexicon["terms"]["stem"]

    def term_of(self, stem: str) -> int:
        """The term that a stem is counted under, or -1."""
        stem = dict(self._lexicon["synonyms"].iter_rows()).get(stem, stem)
        at = self.stems.search_sorted(stem)
        return at if at < len(self.stems) and self.stems[at] == stem else -1

    def term_ids(self, text: str) -> list[int]:
        """The term of each content word of `text`; -1 where the corpus lacks it or the word list hides it."""
        from explorer.corpus.lexicon import read_words

        [words] = read_words([text], language(self.language))
        return [self.term_of(word["stem"]) for word in words if word["kind"] == Kind.WORD]

    @cached_property
    def term_parts(self) -> Values:
        """The data, indices and indptr of `term_counts`. Within a row, terms stand in order of appearance."""
        from explorer.corpus.lexicon import count_terms

        return self.cached("term counts", lambda: count_terms(self))

    @cached_property
    def term_counts(self) -> "csr_array":
        """Documents by terms, without furniture. Its rows are not sorted, and cannot be: take a copy of some."""
        from scipy.sparse import csr_array

        parts = self.term_parts
        return csr_array((parts["data"], parts["indices"], parts["indptr"]), (self.size, len(self.terms)))

    @property
    def term_spread(self) -> np.ndarray:
        """The number of documents that hold each term."""
        return self.term_parts["spread"]

    @cached_property
    def names(self) -> "Names":
        from explorer.corpus.names import Names

        def build() -> Values:
            from explorer.corpus.names.entities import find_names

            return find_names(self)

        return Names(self.cached("names", build))
