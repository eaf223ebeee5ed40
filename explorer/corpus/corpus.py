"""A corpus as users hold it: the stored documents, and a selection of them."""

import difflib
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from explorer.corpus.index import NO_DATE, Index
from explorer.corpus.periods import Day, day_range
from explorer.corpus.store import WORDS_FILE, Stored, is_corpus
from explorer.corpus.wordlist import WordList
from explorer.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Step:
    """One narrowing of a selection: to fixed rows, or to a query, which a word list can change."""

    label: str
    mask: np.ndarray
    query: str | None = None
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Documents to analyse. Selecting gives a new corpus and copies nothing."""

    index: Index
    steps: tuple[Step, ...] = ()
    first_day: int = NO_DATE + 1
    last_day: int = -NO_DATE - 2

    @cached_property
    def mask(self) -> np.ndarray:
        """For each row, whether it is selected."""
        return np.all([np.ones(self.index.size, bool), *(step.mask for step in self.steps)], axis=0)

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(self.mask)

    @cached_property
    def key(self) -> str:
        """A name for these rows, to keep results under."""
        return hashlib.sha256(np.packbits(self.mask).tobytes()).hexdigest()

    @cached_property
    def distinct_rows(self) -> np.ndarray:
        """The selected rows, with only the earliest of each article's copies."""
        days = self.index.days[self.rows]
        by_date = self.rows[np.lexsort((days, days == NO_DATE))]
        return np.sort(by_date[np.unique(self.index.original[by_date], return_index=True)[1]])

    @cached_property
    def source_sizes(self) -> np.ndarray:
        """How many selected documents each of `index.sources` has and, last, how many have none."""
        count = len(self.index.sources) + 1
        return np.bincount(self.index.source_ids[self.rows] % count, minlength=count)

    @property
    def trail(self) -> tuple[str, ...]:
        """The steps that led to this selection, in words."""
        return tuple(step.label for step in self.steps)

    @property
    def query_words(self) -> tuple[str, ...]:
        """The words and phrases that the selection's queries ask for."""
        from explorer.corpus.query import parse

        return tuple(word for step in self.steps if step.query for word in parse(step.query).words)

    @property
    def documents(self) -> "pd.DataFrame":
        """The selected documents, with the user's own columns, indexed by their rows."""
        return self.index.table[self.rows].to_pandas().set_axis(self.rows)

    def records(self) -> list[dict]:
        """The selected documents as rows that JSON can hold. A link that was matched shows as its document's id."""
        from explorer.corpus.links import shown_links

        table = self.index.table.with_columns(links=shown_links(self.index))[self.rows]
        date = pl.col("date").dt.to_string("%Y-%m-%dT%H:%M:%S").str.strip_suffix("T00:00:00")
        return table.with_columns(date).to_dicts()

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Corpus: {', '.join([f'{len(self):,} of {self.index.size:,} documents', *self.trail])}>"

    def where(
        self,
        *,
        since: Day | None = None,
        until: Day | None = None,
        sources: str | Iterable[str] | None = None,
        query: str | None = None,
    ) -> "Corpus":
        """The documents that meet all conditions. Dates are inclusive, and leave out undated documents."""
        corpus, index = self, self.index
        if since or until:
            first = day_range(since)[0] if since else Corpus.first_day
            last = day_range(until)[1] if until else Corpus.last_day
            if first > last:
                raise InputError(f"The dates are the wrong way round: {since} is after {until}.")
            if (index.days == NO_DATE).all():
                raise InputError("These documents have no dates to select by.")
            label = " ".join(f"{word} {day}" for word, day in (("since", since), ("until", until)) if day)
            corpus = corpus._narrowed(Step(label, (index.days >= first) & (index.days <= last)))
            corpus = replace(corpus, first_day=max(first, self.first_day), last_day=min(last, self.last_day))
        if names := ([sources] if isinstance(sources, str) else list(sources or ())):
            wanted = [number for name in names for number in _source_ids(index, name)]
            corpus = corpus._narrowed(
                Step(", ".join(names), np.isin(index.source_ids, wanted), sources=tuple(names))
            )
        if query and query.strip():
            corpus = corpus._narrowed(_search(index, query))
        return corpus

    def only(self, rows: "ArrayLike", label: str) -> "Corpus":
        """The selected documents among these rows. A true or false for each selected document also serves."""
        rows, mask = np.asarray(rows), np.zeros(self.index.size, bool)
        if rows.dtype == bool:
            if rows.shape != self.rows.shape:
                raise InputError(f"The mask has {rows.size:,} values, for {len(self):,} selected documents.")
            rows = self.rows[rows]
        if rows.size and (rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= self.index.size):
            raise InputError(f"Rows are whole numbers from 0 to {self.index.size - 1:,}, or true and false.")
        mask[rows.astype(np.int64)] = True
        return self._narrowed(Step(label, mask))

    def holding(self, *texts: str) -> np.ndarray:
        """The selected rows that hold all these words and phrases."""
        from explorer.corpus.query import holding

        return holding(self.index, *texts, among=self.rows)

    def with_words(self, words: WordList) -> "Corpus":
        """The same selection under another word list. No text is read again."""
        index = Index(self.index.stored, words)
        steps = tuple(_search(index, step.query) if step.query else step for step in self.steps)
        return replace(self, index=index, steps=steps)

    def _narrowed(self, step: Step) -> "Corpus":
        return replace(self, steps=(*self.steps, step))


def check_corpus(*given: object) -> None:
    """For the functions that users call, where a table or a file's name is the natural slip."""
    for one in given:
        if not isinstance(one, Corpus):
            raise InputError(
                f"This needs a corpus, not a {type(one).__name__}. Make one with explorer.load(...)."
            )


def open_corpus(folder: str | Path) -> Corpus:
    """A stored corpus, under the word list that is stored with it."""
    folder = Path(folder).absolute()
    if not is_corpus(folder):
        raise InputError(f"There is no stored corpus in {folder}.")
    words = WordList.read(folder / WORDS_FILE) if (folder / WORDS_FILE).exists() else WordList()
    return Corpus(Index(Stored(folder), words))


def _search(index: Index, text: str) -> Step:
    from explorer.corpus.query import parse

    query = parse(text)
    return Step(query.reading, query.mask(index), text)


def _source_ids(index: Index, name: str) -> list[int]:
    if name in index.sources:
        return [index.sources.index(name)]
    if found := [at for at, known in enumerate(index.sources) if known.casefold() == name.strip().casefold()]:
        return found
    if not index.sources:
        raise InputError("These documents have no sources to select by.")
    near = difflib.get_close_matches(name.casefold(), index.sources, n=8, cutoff=0)
    raise InputError(f"There is no source {name!r}. The nearest are: {', '.join(near)}.")
