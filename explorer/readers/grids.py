"""Rows of cells, as CSV files and spreadsheets hold them: where is the header, and what follows it?"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median_high

import polars as pl

from explorer.readers.columns import ColumnMap, by_usual_names, known_count
from explorer.readers.report import FileReport
from explorer.readers.table import ROW, column_names, in_batches

SAMPLE_ROWS = 100
HEADER_WITHIN = 30
_VALUE = re.compile(r"[\d\W]+|https?://.*|.{100,}|(\S+ ){3,}\S+[.!]", re.DOTALL)


@dataclass(frozen=True)
class Header:
    names: list[str]
    rows: int  # up to and including the header
    known: int  # how many of the names are usual ones
    notes: list[str]


def find_header(rows: Sequence[Sequence[str]], chosen: ColumnMap) -> Header:
    """The first full row of labels, unless a later one holds more of the usual column names."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    if not any(filled):
        return Header([], len(rows), 0, [])
    widths = [len(cells) for cells in filled if cells]
    usual = median_high(widths[len(widths) // 2 :])
    known = [known_count(cells, chosen) for cells in filled[:HEADER_WITHIN]]
    place = next(place for place, cells in enumerate(filled) if len(cells) >= usual)
    above = max((p for p in range(place) if filled[p]), default=None)
    # A header may leave a column unnamed, as pandas does with its index.
    indexed = above is not None and not rows[above][0].strip() and rows[place][0].isdigit()
    if above is not None and len(filled[above]) + indexed > usual / 2 and _are_labels(filled[above]):
        data_follows = not _are_labels(filled[place]) or not rows[above][0].strip()
        if data_follows or (above + 1 == place and known_count(filled[above], chosen)):
            place = above
    apart = [
        p for p in range(place + 2, len(known)) if known[p] and not filled[p - 1] and len(filled[p]) >= usual
    ]
    if max(known) > 1:
        place = known.index(max(known))
    elif apart and not known[place] and _are_labels(filled[apart[0]]):
        place = apart[0]  # what came before the empty row was a title
    elif not _are_labels(filled[place]) and not known_count(filled[place], chosen):
        names = column_names([""] * max(map(len, rows)))
        return Header(names, 0, 0, ["there is no header, so the columns are named by their position"])
    notes = [f"the header is row {place + 1}; what stands above it was left out"] * any(filled[:place])
    return Header(column_names(rows[place]), place + 1, known_count(filled[place], chosen), notes)


def _are_labels(cells: list[str]) -> bool:
    return sum(bool(_VALUE.fullmatch(cell)) for cell in cells) < len(cells) / 2


def grid_batches(
    rows: Iterable[list[str]], first_row: int, header: Header, separator: str, report: FileReport
) -> Iterator[pl.DataFrame]:
    """The rows below a header, whose first has the number `first_row`."""
    width = len(header.names)
    surplus_at = _place_of_surplus(header.names)

    def frame(taken: list[list[str]]) -> pl.DataFrame:
        nonlocal first_row
        if set(map(len, taken)) != {width}:
            taken = [fitted(cells, number) for number, cells in enumerate(taken, first_row)]
        columns = dict(zip(header.names, zip(*taken, strict=True), strict=True))
        batch = pl.DataFrame(columns, schema=dict.fromkeys(header.names, pl.String))
        first_row += batch.height
        return filled_rows(batch, first_row - batch.height)

    def fitted(cells: list[str], number: int) -> list[str]:
        extra = len(cells) - width
        if extra < 0:
            if "".join(cells).strip().startswith("```"):  # copied with its code fence
                cells = []
            if "".join(cells).strip():
                report.record("note", "with fewer cells than the header", [number])
            return cells + [""] * (width - len(cells))
        if not "".join(cells[width:]).strip():
            return cells[:width]
        if surplus_at is None:
            report.record("dropped", f"more cells than the header (an unquoted {separator!r}?)", [number])
            return [""] * width
        report.record("note", f"with surplus cells joined to '{header.names[surplus_at]}'", [number])
        end = surplus_at + extra + 1
        return [*cells[:surplus_at], separator.join(cells[surplus_at:end]), *cells[end:]]

    return in_batches(rows, frame)


def filled_rows(batch: pl.DataFrame, first_row: int) -> pl.DataFrame:
    """Number the rows, and leave out empty ones and the repeated headers of files that were joined."""
    filled = pl.any_horizontal(pl.exclude(ROW).str.contains(r"\S"))
    if batch.width > 1:
        filled &= pl.any_horizontal(pl.col(name).ne_missing(name) for name in batch.columns)
    return batch.select(pl.all().replace("", None)).with_row_index(ROW, first_row).filter(filled)


def _place_of_surplus(names: list[str]) -> int | None:
    """The column that a too long row overflows from, where that is certain."""
    funding = [place for place, name in enumerate(names) if name.startswith("Funding Text")]
    if funding:  # Scopus writes a cell for each funding text, but not always a heading
        return funding[-1]
    text = by_usual_names(pl.DataFrame(schema=dict.fromkeys(names, pl.String)), {}).get("text")
    return len(names) - 1 if text == (names[-1],) or len(names) == 1 else None
