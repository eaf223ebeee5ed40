"""A look at the first rows of some files, before they are imported."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from explorer.errors import InputError
from explorer.readers.columns import FIELDS, ColumnMap, Columns, named
from explorer.readers.dates import DATETIME, DayOrderError
from explorer.readers.documents import documents
from explorer.readers.given import visible
from explorer.readers.paths import existing
from explorer.readers.sources import check_columns, opened
from explorer.readers.table import ROW

MOST_FILES = 20  # of each folder or zip


@dataclass
class Preview:
    columns: list[str]
    mapping: ColumnMap
    fixed: bool  # the formats themselves say which column is which
    documents: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=list(FIELDS)))
    question: str | None = None  # set if the order of day and month must be chosen
    problem: str | None = None  # what another choice of columns or order may cure
    notes: list[str] = field(default_factory=list)
    first_batch: pl.DataFrame | None = None  # which an import tells the language by


def preview(
    sources: Sequence[str | os.PathLike[str]],
    *,
    columns: Columns | None = None,
    day_first: bool | None = None,
    rows: int = 5,
) -> Preview:
    """What an import with these options would make of `sources`. An unreadable file is an InputError."""
    chosen, skipped = named(columns), list[str]()
    with opened([existing(source) for source in sources], chosen, skipped, MOST_FILES) as tables:
        free = [table for table in tables if not table.fixed]
        shown = free or tables
        result = Preview(
            list(dict.fromkeys(name for table in shown for name in table.columns)),
            {role: names for table in reversed(shown) for role, names in table.mapping.items()},
            fixed=not free,
            notes=[f"Skipped: {message}" for message in skipped],
        )
        heads: list[pl.DataFrame] = []
        try:
            check_columns(tables, chosen)
            for table in tables:
                report = table.new_report()
                try:
                    head = next(documents(table, report, day_first), None)
                except DayOrderError as error:
                    result.question = result.question or error.question
                    head = next(documents(table, report, True)).with_columns(date=pl.lit(None, DATETIME))
                if head is not None:
                    result.first_batch = result.first_batch if heads else head
                    heads.append(head.head(rows).select(visible(head.columns)).drop(ROW))
                result.notes += [f"{table.name}: {remark}" for remark in report.remarks]
        except InputError as error:
            result.problem = str(error)
    if heads:
        result.documents = pl.concat(heads, how="diagonal").head(rows)
    elif not result.problem:
        result.problem = "No row has a title or a text."
    return result
