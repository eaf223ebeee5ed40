"""One text as a corpus of its own that lives only in memory, so that it is read like any document."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.store import COLUMNS, Manifest, Stored
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError
from explorer.text.hashing import hash_texts
from explorer.text.shard import build_shard

LONGEST_TEXT = 20_000_000  # characters: six times "War and Peace"


class _Unstored(Stored):
    def __init__(self, text: str, language: str) -> None:
        nothing, no_list = pl.lit(None, pl.String), pl.lit([], pl.List(pl.String))
        self.documents = pl.DataFrame({"id": "text", "title": "", "text": text}).with_columns(
            date=pl.lit(None, pl.Datetime("us")), source=nothing, url=nothing, authors=no_list, links=no_list
        )
        shard = build_shard(self.documents)
        self.folder, self.forms = Path(), shard.forms
        self.manifest = Manifest(language, revision=str(hash_texts(self.documents["text"])[0]))
        self.arrays = {name: getattr(shard, name).astype(dtype) for name, dtype in COLUMNS.items()}
        for array in self.arrays.values():
            array.flags.writeable = False  # as mapped arrays are, or kernels would be compiled again


class _UnstoredIndex(Index):
    def __init__(self, stored: Stored, words: WordList) -> None:
        super().__init__(stored, words)
        self._values: dict[str, Values] = {}

    def cached(self, name: str, build: Callable[[], Values], *, by_words: bool = True) -> Values:
        if name not in self._values:
            self._values[name] = build()
        return self._values[name]


def pasted_corpus(text: str, language: str, words: WordList) -> Corpus:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"The text has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. Split it."
        )
    return Corpus(_UnstoredIndex(_Unstored(text.encode(errors="replace").decode(), language), words))
