"""The selected documents as a stream of posts, and the phrases in any stretch of it."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numba import njit

from explorer.arrays import offsets, owners, ranges
from explorer.corpus.corpus import Corpus
from explorer.corpus.listed import Listed
from explorer.corpus.periods import Day, day_range
from explorer.errors import InputError
from explorer.methods.trends.candidates import NOUN, OTHER, spans
from explorer.methods.trends.settings import (
    MOST_CYCLES,
    choose_settings,
    cycle_labels,
    cycle_numbers,
    cycle_starts,
)
from explorer.methods.trends.words import Words
from explorer.text.hashing import mix

OPENING = 200  # tokens read of each document: further down, an article mentions everything
_FEWEST_AUTHORS = 3
_MOST_COAUTHORS = 10


@dataclass(frozen=True)
class Text:
    """The tokens of some posts, one post after the other."""

    posts: np.ndarray  # places in the stream
    post_of: np.ndarray  # by token, a position in `posts`
    positions: np.ndarray  # by token, its position in the index
    forms: np.ndarray
    opens: np.ndarray  # by token, whether it opens a sentence


@dataclass(frozen=True)
class Mentions:
    """The spans of a `Text`, in its order."""

    posts: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    keys: np.ndarray
    tails: np.ndarray
    is_noun: np.ndarray


class Stream:
    """Posts in time order. Authors are numbered as they first appear, so an append renumbers nobody."""

    def __init__(self, corpus: Corpus, cycle: str | None, **options: float | str | None) -> None:
        self.index = corpus.index
        has_authors = (pl.col("authors").list.len() > 0) & (options.get("by") != "source")
        names = (
            pl.when(has_authors)
            .then(pl.col("authors").list.head(_MOST_COAUTHORS))
            .when(pl.col("source").is_not_null())
            .then(pl.concat_list("source"))
        )
        table = self.index.table.select("id", "date", has_authors, names=names).with_row_index("row")
        self._names_by_row, table = table["names"], table.filter(corpus.mask)
        self.voice = "author" if table["authors"].any() else "source"
        if table.is_empty():
            raise InputError("No document is selected. Widen the search, the dates or the sources.")
        if table["date"].is_null().all():
            raise InputError("Trends need a date column, and no selected document has a date.")
        table = table.drop_nulls(["date", "names"])
        order = table.select(pl.arg_sort_by("date", "id", maintain_order=True)).to_series().to_numpy()
        # Reordering a column of lists is several times slower than reordering their elements.
        starts = offsets(table["names"].list.len().to_numpy())
        bylines = table["names"].explode().rechunk().gather(ranges(starts[:-1][order], starts[1:][order]))
        self.names = bylines.unique(maintain_order=True)
        if len(self.names) < _FEWEST_AUTHORS:
            column = "a source column" if options.get("by") == "source" else "an author or source column"
            raise InputError(
                f"Trends count who uses a phrase, so they need {column} with at least {_FEWEST_AUTHORS} "
                f"different names. The dated documents selected have {len(self.names)}."
            )
        self.rows = table["row"].to_numpy()[order].astype(np.int64)
        self.dates = table["date"].to_numpy()[order]
        self.settings = choose_settings(self.dates, cycle, **options)
        self.cycles = cycle_numbers(self.dates, self.settings.cycle)
        self.busy_cycles = self.cycles[np.flatnonzero(np.diff(self.cycles, prepend=self.cycles[0] - 1))]
        if len(self.busy_cycles) > MOST_CYCLES:
            raise InputError(
                f"The documents fill {len(self.busy_cycles):,} {self.settings.cycle}s, and the limit is "
                f"{MOST_CYCLES:,}. Choose a longer cycle or fewer dates."
            )
        self.authors = bylines.cast(pl.Enum(self.names)).to_physical().to_numpy().astype(np.int32)
        self.bylines = offsets(np.diff(starts)[order])
        self.voices = self.authors[self.bylines[:-1]]  # a paper of five authors is one voice, not five
        self._token_starts = self.index.sentence_starts[self.index.document_sentences]
        self.words = Words(self.index)
        self._listed = Listed(self.index.words, self.words.language)

    def places(self, first: int, last: int) -> np.ndarray:
        """The posts of these cycles, both included."""
        return np.arange(*np.searchsorted(self.cycles, [first, last + 1]))

    def label(self, cycle: int) -> str:
        return cycle_labels(np.array([cycle]), self.settings.cycle)[0]

    @cached_property
    def labels(self) -> list[str]:
        return cycle_labels(self.busy_cycles, self.settings.cycle)

    def cycle_of(self, date: Day) -> int:
        """The cycle that a year, month, day or hour (2017-03-31T14:00) ends in."""
        day, hour = re.fullmatch(r"(.*?)(?:[T ]([01]\d|2[0-3]):\S*)?", str(date).strip(), re.DOTALL).groups()  # type: ignore[union-attr]
        moment = np.datetime64(day_range(day)[1], "D") + np.timedelta64(int(hour or 23), "h")
        return int(cycle_numbers(np.array([moment], "datetime64[us]"), self.settings.cycle)[0])

    def cycle_at(self, date: Day | None) -> int:
        """The last cycle with posts up to a date, or of all."""
        busy = self.busy_cycles if date is None else self.busy_cycles[self.busy_cycles <= self.cycle_of(date)]
        if not len(busy):
            raise InputError(f"There is no forecast for {date}: the documents begin on {self.labels[0]}.")
        return int(busy[-1])

    def is_by(self, rows: np.ndarray, author: str) -> np.ndarray:
        return self._names_by_row.gather(rows).list.contains(author).to_numpy()

    def extent(self, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where the part of each post that is read starts and ends in the index."""
        starts, ends = (self._token_starts[self.rows[posts] + side] for side in (0, 1))
        return starts, np.minimum(ends, starts + OPENING)

    @cached_property
    def is_cut(self) -> bool:
        return bool((np.diff(self._token_starts)[self.rows] > OPENING).any())

    def ages(self, posts: np.ndarray, cycle: int) -> np.ndarray:
        """How many cycles before the end of `cycle` each post was written, with fractions."""
        numbers = np.arange(cycle - self.settings.window - 2, cycle + 2)
        edges = cycle_starts(numbers, self.settings.cycle).view(np.int64)
        return np.interp(self.dates[posts].view(np.int64), edges, cycle + 1 - numbers)

    def text(self, posts: np.ndarray) -> Text:
        index, rows = self.index, self.rows[posts]
        first, end = index.document_sentences[rows], index.document_sentences[rows + 1]
        starts, ends = self.extent(posts)
        sizes, positions = ends - starts, ranges(starts, ends)
        bounds, sentence_post = offsets(sizes), owners(offsets(end - first))
        inside = index.sentence_starts[ranges(first, end)] - starts[sentence_post]
        opens = np.zeros(len(positions), bool)
        opens[(bounds[sentence_post] + inside)[inside < sizes[sentence_post]]] = True
        forms = index.tokens.take(positions).astype(np.int64)
        self.words.meet(forms)
        return Text(posts, owners(bounds), positions, forms, opens)

    def mentions(self, text: Text) -> Mentions:
        """The noun phrases, but for hidden ones and those in greetings and in the names of occasions."""
        words, forms = self.words, text.forms
        roles = words.roles.take(forms)
        follows = ~text.opens[1:]
        greets = np.flatnonzero(words.is_greeting.take(forms[:-1]) & follows)
        greets = greets[words.is_capital[forms[greets + 1]] | words.is_time[forms[greets + 1]]]
        roles[ranges(*(np.searchsorted(text.post_of, text.post_of[greets] + side) for side in (0, 1)))] = (
            OTHER
        )
        # "Veterans Day" and "Black History Month" go as a whole.
        named = 1 + np.flatnonzero(words.ends_occasion.take(forms[1:]) & follows)
        for _ in range(3):
            named = named[~text.opens[named]] - 1
            named = named[words.is_capital[forms[named]] & words.is_word[forms[named]]]
            roles[named] = OTHER
        stems = words.keys.take(forms)
        roles[self._listed.hidden(stems, ~text.opens)] = OTHER
        starts, lengths, keys, tails = spans(stems, roles, text.opens)
        return Mentions(
            text.post_of[starts], starts, lengths, keys, tails, roles[starts + lengths - 1] == NOUN
        )

    def is_original(self, text: Text) -> np.ndarray:
        """By post: false for a repost, and for a copy of an earlier post of this text, links aside."""
        hashes = _post_hashes(text.post_of, text.forms, self.words.spellings, len(text.posts))
        by_time = np.argsort(text.posts)
        original = np.zeros(len(text.posts), bool)
        original[by_time[np.unique(hashes[by_time], return_index=True)[1]]] = True
        return (
            original
            & ~self.index.table["text"].gather(self.rows[text.posts]).str.starts_with("RT @").to_numpy()
        )


@njit(cache=True, nogil=True)
def _post_hashes(post_of: np.ndarray, forms: np.ndarray, spellings: np.ndarray, size: int) -> np.ndarray:
    hashes = np.zeros(size, np.uint64)
    for at in range(len(forms)):
        if spellings[forms[at]]:
            hashes[post_of[at]] = mix(hashes[post_of[at]], spellings[forms[at]])
    return hashes
