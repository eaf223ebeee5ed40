"""What every reader returns: rows under the file's own column names, a batch at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TypeVar

import polars as pl

from explorer.readers import limits
from explorer.readers.report import FileReport

ROW = "__row__"  # the column of row numbers in every batch
UNNAMED = re.compile(r"column \d+")  # as `column_names` calls a column without a heading
FIRST_BATCH_ROWS = 1_000
BATCH_ROWS = 100_000
BATCH_BYTES = 64 * 2**20

Item = TypeVar("Item")


@dataclass(frozen=True)
class InputFile:
    name: str  # as the user knows it: "letters.zip/2020/a.txt"
    path: Path
    inner: str | None = None  # its place in the folder or zip, if the user did not name the file itself

    @property
    def extension(self) -> str:
        return Path(self.name).suffix.lower()


@dataclass
class Table:
    """`batches` can be called again to start over; it tells the report it is given what it leaves out."""

    name: str
    format: str
    batches: Callable[[FileReport], Iterator[pl.DataFrame]]
    unit: str = "row"
    columns: list[str] = field(default_factory=list)
    mapping: dict[str, tuple[str, ...]] = field(default_factory=dict)  # empty until the columns are known
    fixed: bool = False  # the format itself says which column is which
    stored: bool = False  # its rows are documents already
    bibliographic: bool = False
    notes: list[str] = field(default_factory=list)

    def new_report(self) -> FileReport:
        mapping = {} if self.fixed else self.mapping
        return FileReport(self.name, self.format, self.unit, mapping, notes=list(self.notes))

    def head(self) -> pl.DataFrame:
        """The first rows."""
        return next(self.batches(self.new_report()), pl.DataFrame()).head(FIRST_BATCH_ROWS)


def in_batches(items: Iterable[Item], frame: Callable[[list[Item]], pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Frames of `items`: a small one first, then as many rows as fit a batch."""
    rest, size = iter(items), FIRST_BATCH_ROWS
    while taken := list(islice(rest, size)):
        batch = frame(taken)
        size = min(batch_rows(batch), 20 * size)
        if batch.height:
            yield batch


def batch_rows(sample: pl.DataFrame) -> int:
    """How many rows like these make a batch."""
    return max(1, min(BATCH_ROWS, int(BATCH_BYTES * sample.height / (sample.estimated_size() + 1))))


def column_names(cells: Iterable[object]) -> list[str]:
    """Distinct names for the cells of a header."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        if position > limits.COLUMNS:
            raise limits.LimitError(f"The table has more than the limit of {limits.COLUMNS:,} columns.")
        name = str(cell).replace("\0", "").strip() or f"column {position}"
        if name in ("*", ROW) or (name.startswith("^") and name.endswith("$")):
            name = f"({name})"  # polars would read it as a pattern
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)
