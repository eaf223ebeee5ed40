"""The selected documents as a stream of posts."""

import hashlib
import re
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from explorer.arrays import offsets, ranges, row_cells
from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.periods import Day, day_range, period_numbers, period_starts
from explorer.errors import NOTHING_SELECTED, InputError
from explorer.methods.trends.settings import DEFAULTS, MOST_CYCLES, checked, natural_cycle

_FEWEST_AUTHORS = 3
_MOST_COAUTHORS = 10


class Stream:
    """Posts in time order. Authors are numbered as they first appear, so an append renumbers nobody."""

    def __init__(self, corpus: Corpus, **options: float | str | None) -> None:
        given = checked(**options)
        by, cycle = given.get("by", "authors"), given.get("cycle")
        self.index = corpus.index
        self.selection = hashlib.sha256(np.packbits(corpus.mask).data).hexdigest()
        kept = self.index.cached(
            f"trend stream {self.selection} {by} {cycle}",
            lambda: _arrange(corpus, by, cycle),
            by_words=False,
        )
        cycle, self.voice = kept["about"].tolist()
        self.settings = replace(DEFAULTS[cycle], **given)
        self.rows, self.dates, self.cycles = kept["rows"], kept["dates"], kept["cycles"]
        self.busy_cycles, self.names = kept["busy cycles"], kept["names"].to_series()
        self.authors, self.bylines = kept["authors"], kept["bylines"]
        self.voices = kept["voices"]  # first authors: a paper of five is one voice, not five

    def places(self, first: int, last: int) -> np.ndarray:
        """The posts of these cycles, both included."""
        return np.arange(*np.searchsorted(self.cycles, [first, last + 1]))

    def signers(self, posts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every author of these posts: a position in `posts`, and the author."""
        which, cells = row_cells(self.bylines, posts)
        return which, self.authors[cells]

    def is_by(self, posts: np.ndarray, author: str) -> np.ndarray:
        which, authors = self.signers(posts)
        return np.bincount(which, authors == self.names.index_of(author), len(posts)) > 0

    def labels(self, cycles: np.ndarray) -> list[str]:
        """ISO dates of the cycles' starts, with the time if cycles are hours."""
        starts = period_starts(cycles.astype(np.int64), self.settings.cycle)
        return np.datetime_as_string(starts, unit="m" if self.settings.cycle == "hour" else "D").tolist()

    def label(self, cycle: int) -> str:
        return self.labels(np.array([cycle]))[0]

    def short(self, label: str) -> str:
        """A month or a year without the day that it starts on."""
        return label[: {"year": 4, "month": 7}.get(self.settings.cycle)].replace("T", " ")

    @cached_property
    def busy_labels(self) -> list[str]:
        return self.labels(self.busy_cycles)

    def cycle_of(self, date: Day) -> int:
        """The cycle that a year, month, day or hour (2017-03-31T14:00) ends in."""
        day, hour = re.fullmatch(r"(.*?)(?:[T ]([01]\d|2[0-3]):\S*)?", str(date).strip(), re.DOTALL).groups()  # type: ignore[union-attr]
        moment = np.datetime64(day_range(day)[1], "D") + np.timedelta64(int(hour or 23), "h")
        return int(period_numbers(np.array([moment]), self.settings.cycle)[0])

    def cycle_at(self, date: Day | None) -> int:
        """The last cycle with posts up to a date, or of all."""
        busy = self.busy_cycles if date is None else self.busy_cycles[self.busy_cycles <= self.cycle_of(date)]
        if not len(busy):
            raise InputError(
                f"There is no forecast for {date}: the documents begin on {self.busy_labels[0]}."
            )
        return int(busy[-1])

    def ages(self, posts: np.ndarray, cycle: int) -> np.ndarray:
        """How many cycles before the end of `cycle` each post was written, with fractions."""
        numbers = np.arange(cycle - self.settings.window - 2, cycle + 2)
        edges = period_starts(numbers, self.settings.cycle).view(np.int64)
        return np.interp(self.dates[posts].view(np.int64), edges, cycle + 1 - numbers)


def _arrange(corpus: Corpus, by: str, cycle: str | None) -> Values:
    has_authors = (pl.col("authors").list.len() > 0) & (by != "source")
    names = (
        pl.when(has_authors)
        .then(pl.col("authors").list.head(_MOST_COAUTHORS))
        .when(pl.col("source").is_not_null())
        .then(pl.concat_list("source"))
    )
    table = corpus.index.table.select("id", "date", has_authors, names=names)
    table = table.with_row_index("row").filter(corpus.mask)
    voice = "author" if table["authors"].any() else "source"
    if table.is_empty():
        raise InputError(NOTHING_SELECTED)
    if table["date"].is_null().all():
        raise InputError("Trends need a date column, and no selected document has a date.")
    table = table.drop_nulls(["date", "names"])
    order = table.select(pl.arg_sort_by("date", "id", maintain_order=True)).to_series().to_numpy()
    # Reordering a column of lists is several times slower than reordering their elements.
    starts = offsets(table["names"].list.len().to_numpy())
    signed = table["names"].explode().rechunk().gather(ranges(starts[:-1][order], starts[1:][order]))
    distinct = signed.unique(maintain_order=True)
    if len(distinct) < _FEWEST_AUTHORS:
        column = "a source column" if by == "source" else "an author or source column"
        raise InputError(
            f"Trends count who uses a phrase, so they need {column} with at least {_FEWEST_AUTHORS} "
            f"different names. The dated documents selected have {len(distinct)}."
        )
    dates = table["date"].to_numpy()[order]
    cycle = cycle or natural_cycle(dates)
    cycles = period_numbers(dates, cycle)
    busy = cycles[np.flatnonzero(np.diff(cycles, prepend=cycles[0] - 1))]
    if len(busy) > MOST_CYCLES:
        raise InputError(
            f"The documents fill {len(busy):,} {cycle}s, and the limit is {MOST_CYCLES:,}. "
            "Choose a longer cycle or fewer dates."
        )
    authors = signed.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)
    bylines = offsets(np.diff(starts)[order])
    return {
        "about": np.array([cycle, voice]),
        "rows": table["row"].to_numpy()[order].astype(np.int64),
        "dates": dates,
        "cycles": cycles,
        "busy cycles": busy,
        "names": distinct.to_frame(),
        "authors": authors,
        "bylines": bylines,
        "voices": authors[bylines[:-1]],
    }
