"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from functools import partial

import polars as pl
from python_calamine import CalamineWorkbook

from explorer.readers.columns import ColumnMap
from explorer.readers.grids import SAMPLE_ROWS, Header, find_header, grid_batches
from explorer.readers.report import FileReport
from explorer.readers.table import InputFile, Table


def read_workbook(file: InputFile, chosen: ColumnMap) -> list[Table]:
    """The sheet that looks most like a table of documents, and every sheet with the same columns."""
    with (
        file.path.open("rb") as stream,
        CalamineWorkbook.from_filelike(stream) as workbook,
    ):
        sheets = {
            name: [
                list(map(_text, row))
                for row in workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(
                    skip_empty_area=False
                )
            ]
            for name in workbook.sheet_names
        }
    headers = {name: find_header(rows[:SAMPLE_ROWS], chosen) for name, rows in sheets.items()}
    filled = [name for name, rows in sheets.items() if len(rows) > headers[name].rows] or list(sheets)[:1]
    best = max(filled, key=lambda name: (headers[name].known, len(sheets[name])))
    alike = [name for name in filled if _same_columns(headers[name], headers[best])]
    tables = [
        Table(
            f"{file.name}, sheet '{name}'" if len(filled) > 1 else file.name,
            "Excel",
            partial(_batches, sheets[name], headers[name]),
            notes=list(headers[name].notes),
        )
        for name in alike
    ]
    tables[0].notes += [
        f"sheet '{name}' has other columns and was left out" for name in filled if name not in alike
    ]
    return tables


def _same_columns(header: Header, best: Header) -> bool:
    shared = {name.casefold() for name in header.names} & {name.casefold() for name in best.names}
    return len(shared) == len(best.names) or header.known == best.known > 1


def _batches(rows: list[list[str]], header: Header, report: FileReport) -> Iterator[pl.DataFrame]:
    return grid_batches(rows[header.rows :], header.rows + 1, header, ",", report)


def _text(cell: object) -> str:
    # A number of more than 15 digits keeps its exponent, which shows that Excel has rounded it.
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
