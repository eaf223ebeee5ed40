"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TextIO

import polars as pl

from explorer.errors import InputError
from explorer.readers import limits
from explorer.readers.columns import ColumnMap
from explorer.readers.databases import database_of
from explorer.readers.decoding import open_text
from explorer.readers.grids import SAMPLE_ROWS, Header, filled_rows, find_header, grid_batches
from explorer.readers.report import FileReport
from explorer.readers.table import FIRST_BATCH_ROWS, InputFile, Table

SEPARATORS = {",": "CSV", ";": "CSV with semicolons", "\t": "TSV", "|": "CSV with bars"}
BLOCK_CHARACTERS = 2**20
BLOCKS_A_BATCH = 32


@dataclass(frozen=True)
class Layout:
    separator: str
    padded: bool  # a space follows each separator
    header: Header
    regular: float  # the share of rows that are as wide as the header


def find_layout(start: str, chosen: ColumnMap) -> Layout:
    """The separator under which the start of a file has the most known names and the most regular rows."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.DOCUMENT_CHARACTERS))

    def layout(separator: str) -> Layout:
        def sample(padded: bool) -> list[list[str]]:
            reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=padded)
            return list(islice(reader, SAMPLE_ROWS))

        rows = sample(True)
        header = find_header(rows, chosen)
        widths = [len(row) for row in rows[header.rows :] if row]
        top = next(iter(sample(False)[max(header.rows - 1, 0) :]), [])
        padded = any(cell.startswith(" ") for cell in top[1:])
        return Layout(separator, padded, header, widths.count(len(header.names)) / max(len(widths), 1))

    def merit(layout: Layout) -> tuple[int, bool, float, int]:
        width = len(layout.header.names)
        return layout.header.known, width > 1 and layout.regular > 0.7, layout.regular, width

    return max(map(layout, SEPARATORS), key=merit)


def holds_table(start: str, chosen: ColumnMap) -> bool:
    """Whether a text whose name does not say is a table. Prose has commas too, but no header."""
    layout = find_layout(start, chosen)
    header, tabs = layout.header, layout.separator == "\t" and len(layout.header.names) > 1
    if database_of(header.names) or (header.known > 1 and (tabs or layout.regular > 0.5)):
        return True
    return tabs and header.known > 0 and layout.regular > 0.9


def read_delimited(file: InputFile, layout: Layout) -> Table:
    header = layout.header

    def batches(report: FileReport) -> Iterator[pl.DataFrame]:
        with open_text(file.path, newline="") as stream:
            rows = _rows(stream, layout, 1, file.name)
            first = list(islice(rows, header.rows, header.rows + FIRST_BATCH_ROWS))
            yield from grid_batches(first, header.rows + 1, header, layout.separator, report)
            number = header.rows + len(first) + 1
            # polars is many times faster than the csv module, but right only on text that keeps every rule.
            block = _block(stream)
            while True:
                parts: list[pl.DataFrame] = []
                while (
                    block and len(parts) < BLOCKS_A_BATCH and (part := _strictly(block, layout)) is not None
                ):
                    parts.append(part)
                    block = _block(stream)
                if not parts:
                    break
                yield filled_rows(pl.concat(parts), number)
                number += sum(map(len, parts))
            rest = _rows(chain(io.StringIO(block, newline=""), stream), layout, number, file.name)
            yield from grid_batches(rest, number, header, layout.separator, report)

    return Table(file.name, SEPARATORS[layout.separator], batches, notes=list(header.notes))


def _block(stream: TextIO) -> str:
    """A megabyte or so, ending at a line end that is outside quotes."""
    parts = [stream.read(BLOCK_CHARACTERS) + stream.readline()]
    quotes = parts[0].count('"')
    while quotes % 2 and len(parts) < 100_000 and (line := stream.readline()):
        parts.append(line)
        quotes += line.count('"')
    return "".join(parts)


def _strictly(block: str, layout: Layout) -> pl.DataFrame | None:
    names, separator = layout.header.names, re.escape(layout.separator).replace("\\\t", r"\t")
    cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n{separator}]*)'
    regular = rf"\A(?:{cell}(?:{separator}{cell}){{{len(names) - 1}}}(?:\r?\n|\z))*\z"
    if layout.padded or not 1 < len(names) < 200 or not pl.Series([block]).str.contains(regular).item():
        return None
    schema = dict.fromkeys(names, pl.String)
    return pl.read_csv(block.encode(), has_header=False, separator=layout.separator, schema=schema)


class _Lines:
    """Remembers the lines of the current record, and takes lines back to give them `again`, last first."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines, self.record, self.again = iter(lines), list[str](), list[str]()

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        self.record.append(self.again.pop() if self.again else next(self._lines))
        return self.record[-1]


def _rows(lines: Iterable[str], layout: Layout, number: int, name: str) -> Iterator[list[str]]:
    """Rows of cells. A quotation mark that does not enclose a cell is text, and never swallows later rows."""
    feed = _Lines(lines)
    record = feed.record

    def lines_are_rows() -> bool:
        widths = (len(_loose_cells(line, layout.separator)) for line in record[:20] if line.strip())
        return all(width >= len(layout.header.names) for width in widths)

    reader = csv.reader(feed, delimiter=layout.separator, skipinitialspace=layout.padded, strict=True)
    tabbed = layout.separator == "\t" and len(layout.header.names) > 1
    while True:
        try:
            cells = next(reader, None)
            # Programs often write TSV without quoting, so two stray marks may seem to enclose many rows.
            stray = tabbed and len(record) > 1 and lines_are_rows()
        except csv.Error as error:
            if "field limit" in str(error):
                raise limits.LimitError(
                    f"{name}, row {number}: a cell is longer than the limit of "
                    f"{limits.DOCUMENT_CHARACTERS:,} characters, or its quotation mark is never closed."
                ) from None
            cut_off = "end of data" in str(error) and not record[0].endswith(("\n", "\r"))
            if number > layout.header.rows and (cut_off or not lines_are_rows()):
                raise InputError(
                    f"{name}, row {number}: a quotation mark is not closed, or the file is cut off. "
                    f"The row starts with {record[0][:60].strip()!r}."
                ) from None
            stray = True
        if stray:
            cells = _loose_cells(record[0], layout.separator)
            feed.again.extend(reversed(record[1:]))
        if cells is None:
            return
        record.clear()
        number += 1
        yield cells


def _loose_cells(line: str, separator: str) -> list[str]:
    """Only a quotation mark beside a separator encloses a cell. Some programs write one inside as \\"."""
    mark = re.escape(separator)
    cell = rf'{mark}(?: *"((?>\\"|""|[^"]|"(?! *(?:{mark}|$)))*)" *(?={mark}|$)|([^{mark}]*))'
    found = re.findall(cell, separator + line.rstrip("\r\n"))
    return [plain or re.sub(r'["\\]"', '"', enclosed) for enclosed, plain in found]
