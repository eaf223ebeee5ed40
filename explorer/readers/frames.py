"""Tables that have typed columns already: Parquet files and DataFrames."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import polars as pl

from explorer.readers.cells import as_text
from explorer.readers.given import STORED
from explorer.readers.report import FileReport
from explorer.readers.table import FIRST_BATCH_ROWS, ROW, InputFile, Table, batch_rows, column_names


def read_parquet(file: InputFile) -> Table:
    from pyarrow.parquet import ParquetFile  # unlike polars, it reads a part of a row group at a time

    def batches(_: FileReport) -> Iterator[pl.DataFrame]:
        with file.path.open("rb") as stream:
            parts = ParquetFile(stream, buffer_size=2**20, pre_buffer=False).iter_batches(
                FIRST_BATCH_ROWS, use_threads=False
            )
            done, count = 0, 1
            while taken := list(islice(parts, count)):
                batch = _numbered(pl.DataFrame(pl.from_arrow(taken)), done)
                done, count = done + batch.height, max(1, batch_rows(batch) // FIRST_BATCH_ROWS)
                yield batch

    return Table(file.name, "Parquet", batches)


def frame_table(frame: pl.DataFrame, name: str = "DataFrame") -> Table:
    def batches(_: FileReport) -> Iterator[pl.DataFrame]:
        size = batch_rows(frame)
        for start in range(0, frame.height, size):
            batch = frame.slice(start, size)
            yield batch.drop(STORED).with_row_index(ROW, start + 1) if stored else _numbered(batch, start)

    stored = STORED in frame.columns
    return Table(name, "table", batches, stored=stored)


def as_polars(frame: Any) -> pl.DataFrame:
    """A pandas or polars DataFrame as a polars one. A named index counts as a column."""
    if hasattr(type(frame), "to_frame"):  # a Series
        frame = frame.to_frame("text")
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        return pl.DataFrame([as_text(column) if column.dtype == pl.Object else column for column in frame])
    if any(name is not None for name in frame.index.names) or frame.index.dtype.kind == "M":
        frame = frame.reset_index(allow_duplicates=True)
    names = column_names(frame.columns)
    return pl.DataFrame([_from_pandas(frame.iloc[:, place]).alias(name) for place, name in enumerate(names)])


def _from_pandas(column: Any) -> pl.Series:
    import pyarrow

    if column.dtype.name.startswith(("period", "interval")):
        column = column.astype("str")
    try:
        return pl.Series(pyarrow.array(column, from_pandas=True))
    except (pyarrow.ArrowException, OverflowError):  # values of several types
        return pl.Series(pyarrow.array(column.astype("str"), from_pandas=True))


def _numbered(batch: pl.DataFrame, before: int) -> pl.DataFrame:
    batch = pl.DataFrame(dict(zip(column_names(batch.columns), batch, strict=True)))
    while structs := [name for name, dtype in batch.schema.items() if dtype == pl.Struct]:
        batch = batch.unnest(structs, separator=".")
    return batch.with_row_index(ROW, before + 1)
