"""Tables that are safe to open in a spreadsheet."""

import codecs
import io
from datetime import datetime, time
from typing import Any

import polars as pl

from explorer.corpus.corpus import Corpus
from explorer.errors import InputError
from explorer.progress import report
from explorer.readers.given import own_table, visible, written

FORMULA = r"^(\s*[=+\-@]|[\t\r])"
NUMBER = r"^[+-]?\d+([.,]\d+)?([eE][+-]?\d+)?$"
SHEET_ROWS, SHEET_COLUMNS, CELL_UNITS = 1_048_575, 16_384, 32_767
OPTIONAL_FIELDS = ("title", "date", "source", "url", "authors", "links")


def table_of(records: list[dict[str, Any]]) -> pl.DataFrame:
    return pl.DataFrame(records, infer_schema_length=None, strict=False)


def documents_table(corpus: Corpus, columns: dict[str, list]) -> pl.DataFrame:
    """The selected documents as the user gave them, and then these columns. None of the user's is replaced."""
    rows = corpus.index.stored.rows()[corpus.rows]
    if (table := own_table(rows)) is None:
        table = _flat(rows.select(visible(rows.columns)))
        table = table.drop(
            name for name in OPTIONAL_FIELDS if (written(table[name]).fill_null("") == "").all()
        )
    elif not any(rows["id"].equals(column) for column in table):  # other results name documents by it
        table = table.with_columns(rows["id"].alias(_unused_name("explorer_id", table)))
    for name, values in columns.items():
        table = table.with_columns(pl.Series(_unused_name(name, table), values, strict=False))
    return table


def csv_text(table: pl.DataFrame) -> str:
    """Lists are joined by semicolons, and text that a spreadsheet would run gets a leading apostrophe."""
    if not table.width:
        return ""
    table = _flat(table).with_columns(*map(written, table.select(pl.col(pl.Datetime))))
    head = pl.DataFrame({name: [name] for name in table.columns})
    text = pl.col(pl.String)
    guarded = (
        pl.when(text.str.contains(FORMULA) & ~text.str.contains(NUMBER)).then("'" + text).otherwise(text)
    )
    return "".join(
        part.with_columns(guarded.name.keep())
        .with_columns(text.replace("", None))
        .write_csv(include_header=False, line_terminator="\r\n")
        for part in (head, table)
    )


def csv_file(table: pl.DataFrame) -> bytes:
    return codecs.BOM_UTF8 + csv_text(table).encode()  # Excel needs the mark to read UTF-8


def xlsx_file(table: pl.DataFrame) -> bytes:
    """Text is stored as text, unchanged. What is too long for one cell goes on in further columns."""
    import xlsxwriter

    table = _within_cells(_flat(table))
    if table.height > SHEET_ROWS or table.width > SHEET_COLUMNS:
        raise InputError(
            f"A sheet holds {SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns, and this table has "
            f"{table.height:,} and {table.width:,}. Save it as CSV, or select fewer documents."
        )
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"constant_memory": True, "use_zip64": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same table gives the same bytes
        sheet, plain = book.add_worksheet("Explorer"), book.add_format({"num_format": "@"})
        days, times = (book.add_format({"num_format": f"yyyy-mm-dd{clock}"}) for clock in ("", " hh:mm:ss"))

        def write_text(_: object, row: int, column: int, text: str, *__: object) -> int:
            if text.startswith("<r>"):  # which xlsxwriter would take for markup of its own
                return sheet.write_rich_string(row, column, text[0], plain, text[1:])
            return sheet.write_string(row, column, text) if text else 0

        def write_date(_: object, row: int, column: int, moment: datetime, *__: object) -> int:
            if moment.year <= 1900:  # before a sheet's calendar begins
                return sheet.write_string(row, column, str(moment).removesuffix(" 00:00:00"))
            return sheet.write_datetime(row, column, moment, days if moment.time() == time() else times)

        sheet.add_write_handler(str, write_text)
        sheet.add_write_handler(datetime, write_date)
        sheet.set_column(0, max(table.width - 1, 0), 20)
        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.write_row(0, 0, table.columns)
        for row, values in enumerate(table.fill_nan(None).iter_rows(), 1):
            sheet.write_row(row, 0, values)
            if row % 5_000 == 0:
                report("Writing the sheet", row, table.height)
    return output.getvalue()


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    lists = [name for name, kind in table.schema.items() if kind == pl.List]
    return table.with_columns(table[name].cast(pl.List(pl.String)).list.join("; ") for name in lists)


def _unused_name(name: str, table: pl.DataFrame) -> str:
    while name.casefold() in map(str.casefold, table.columns):
        name = f"explorer_{name}"
    return name


def _within_cells(table: pl.DataFrame) -> pl.DataFrame:
    for texts in table.select(pl.col(pl.String)):
        # A sheet counts UTF-16 units, of which an emoji has two.
        long = texts.filter(texts.str.len_chars() > CELL_UNITS // 2)
        units = long.str.len_chars() + long.str.count_matches(r"[\x{10000}-\x{10FFFF}]")
        if (units > CELL_UNITS).any():
            width = CELL_UNITS if (units == long.str.len_chars()).all() else CELL_UNITS // 2
            place = table.get_column_index(texts.name)
            table = table.with_columns(texts.str.head(width))
            for part, start in enumerate(range(width, max(long.str.len_chars()), width), 1):
                name = _unused_name(f"{texts.name} ({part + 1})", table)
                table.insert_column(place + part, texts.str.slice(start, width).alias(name))
    return table
