"""From what the user names to tables whose columns are known."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from explorer.errors import InputError
from explorer.progress import report
from explorer.readers import databases, formats, limits
from explorer.readers.columns import ColumnMap, find_column, quoted, recognise
from explorer.readers.files import Finder
from explorer.readers.given import visible
from explorer.readers.openalex import flat
from explorer.readers.report import FileReport
from explorer.readers.table import ROW, InputFile, Table

Source = Path | Table


SMALL_JSON_BYTES = 10**6


@dataclass(frozen=True)
class _Loose:
    """A file that is one document. A run of them makes one table."""

    file: InputFile
    format: str
    record: dict[str, Any] | None = None


@contextmanager
def opened(
    sources: Sequence[Source], chosen: ColumnMap, skipped: list[str], most_files: int | None = None
) -> Iterator[list[Table]]:
    """The tables of all sources. A bad file is an error if the user named it, and otherwise `skipped`."""
    with TemporaryDirectory(prefix="explorer-") as scratch:
        finder, parts = Finder(Path(scratch), skipped), list[Table | _Loose]()
        for source in sources:
            if isinstance(source, Table):
                parts.append(_with_columns(source, chosen))
                continue
            before, files = len(skipped), list(islice(finder.files(source), most_files))
            found = [part for done in range(len(files)) for part in _parts(files, done, chosen, skipped)]
            if not found:
                causes = skipped[before : before + 3]
                raise InputError(" ".join([f"{source} holds no file that can be read.", *causes]))
            parts += found
        tables: list[Table] = []
        for kind, run in groupby(parts, _kind):
            members: list[Any] = list(run)
            tables += members if kind is None else [_with_columns(_loose_table(members), chosen)]
        yield tables


def _kind(part: Table | _Loose) -> str | None:
    if isinstance(part, Table):
        return None
    return part.format if part.record else "prose"


def check_columns(tables: list[Table], chosen: ColumnMap) -> None:
    """Each chosen column must be in some table, and every table needs words."""
    for field, names in chosen.items():
        for name in names:
            if tables and not any(find_column(name, table.mapping.get(field, ())) for table in tables):
                raise InputError(
                    f"{tables[0].name} has no column '{name}' to use as the {field}. "
                    f"Its columns are {quoted(tables[0].columns)}."
                )
    for table in tables:
        _check_text(table)


def _check_text(table: Table) -> None:
    if table.columns and not (table.mapping.get("text") or table.mapping.get("title")):
        raise InputError(
            f"{table.name}: no column was recognised as the text. Its columns are {quoted(table.columns)}. "
            "Name one with --text COLUMN (in Python, columns={'text': ...})."
        )


def _parts(
    files: list[InputFile], done: int, chosen: ColumnMap, skipped: list[str]
) -> Sequence[Table | _Loose]:
    file = files[done]
    if len(files) > 1:
        report("Opening files", done, len(files))
    try:
        with formats.reading(file.name):
            size = file.path.stat().st_size
            limits.check_size(file.name, size, limits.FILE_BYTES)
            format = formats.format_of(file, chosen)
            if format not in formats.STREAMED:
                limits.check_size(file.name, size, limits.WHOLE_FILE_BYTES)
            if format in formats.PROSE:
                return [_Loose(file, format)]
            if format == "JSON" and file.inner and size < SMALL_JSON_BYTES:
                from explorer.readers.records import single_record

                if record := single_record(file):
                    return [_Loose(file, format if flat(record) is record else "OpenAlex JSON", record)]
            tables = [_with_columns(table, chosen) for table in formats.open_tables(file, format, chosen)]
        for table in tables if file.inner else ():
            _check_text(table)
        return tables
    except InputError as error:
        if not file.inner or isinstance(error, limits.LimitError):
            raise
        skipped.append(str(error))
        return []


def _loose_table(members: list[_Loose]) -> Table:
    from explorer.readers.prose import read_document
    from explorer.readers.records import record_batches

    def records(account: FileReport) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, member in enumerate(members, 1):
            report("Reading files", number - 1, len(members))
            try:
                with formats.reading(member.file.name):
                    record = member.record or read_document(member.file, member.format)
            except InputError as error:
                if not member.file.inner or isinstance(error, limits.LimitError):
                    raise
                account.record("dropped", str(error).rstrip("."), [number])
            else:
                yield number, record

    name = members[0].file.name + f" and {len(members) - 1:,} more" * (len(members) > 1)
    format = ", ".join(dict.fromkeys(member.format for member in members))
    table = Table(name, format, lambda account: record_batches(records(account)), "file")
    if members[0].record is None:
        table.fixed, table.columns = True, ["id", "title", "text", "date", "url", "authors", "folder"]
    return table


def _with_columns(table: Table, chosen: ColumnMap) -> Table:
    def guarded(account: FileReport) -> Iterator[pl.DataFrame]:
        with formats.reading(table.name):
            yield from batches(account)

    if table.stored:
        return replace(table, mapping=dict(chosen))
    batches = table.batches
    table = replace(table, batches=guarded)
    # Files that are slow to read say what their columns are.
    sample = pl.DataFrame(schema=dict.fromkeys(table.columns, pl.String)) if table.columns else table.head()
    if not table.fixed and (database := databases.database_of(sample.columns)):
        table = databases.as_works(table, database, chosen)
        sample = table.head()
    sample = sample.select(visible(sample.columns))
    table.columns = [name for name in sample.columns if name != ROW]
    found = {
        field: tuple(column for name in names if (column := find_column(name, table.columns)))
        for field, names in chosen.items()
    }
    given = {field: names for field, names in found.items() if names or not chosen[field]}
    table.mapping = recognise(sample, table.mapping | given, table.notes)
    return table
