"""An edge list: a table with a row for each link, from one document's id to another's."""

import re
from pathlib import Path

import polars as pl

from explorer.errors import InputError
from explorer.readers import formats
from explorer.readers.cells import TEXT_LIST, tidy
from explorer.readers.columns import name_key
from explorer.readers.decoding import open_text
from explorer.readers.table import ROW, UNNAMED, InputFile

STARTS = [
    "source",
    "from",
    "citing",
    "citer",
    "src",
    "sourceid",
    "fromid",
    "citingid",
    "citingpaperid",
    "citingdoi",
    "fromnodeid",
    "id1",
    "node1",
    "id",
]
ENDS = [
    "target",
    "to",
    "cited",
    "dst",
    "dest",
    "targetid",
    "toid",
    "citedid",
    "citedpaperid",
    "citeddoi",
    "tonodeid",
    "id2",
    "node2",
    "cites",
    "references",
]


class Edges:
    """The first two columns say from where and to where, unless a header names them. Row numbers are skipped."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        with formats.reading(self.name):
            cells = _cells(InputFile(self.name, path))
        if cells.width < 2 or cells.is_empty():
            raise InputError(f"{self.name} is not an edge list: each row needs a citing and a cited id.")
        width, is_headed = cells.width, False
        while cells.width > 2 and _is_index(cells):
            is_headed |= cells[0, 0] != "0"
            cells = cells[:, 1:]
        first = [name_key(cell or "") for cell in cells.row(0)]
        start = next((first.index(name) for name in STARTS if name in first), None)
        end = next((first.index(name) for name in ENDS if name in first), None)
        if start is None or end is None:
            start, end = 0, 1
        else:
            is_headed = True
        citing, cited = (
            f"'{cells[0, at]}'" if is_headed and cells[0, at] else f"column {width - cells.width + at + 1}"
            for at in (start, end)
        )
        self._columns = f" (from {citing} to {cited})" * (width > 2)
        cells = cells[int(is_headed) :]
        pairs = pl.DataFrame({"id": tidy(cells[:, start]), "more": tidy(cells[:, end])}).drop_nulls()
        self._lists = pairs.unique(maintain_order=True).group_by("id", maintain_order=True).agg("more")
        self._used = pl.Series(dtype=pl.String)

    def added_to(self, documents: pl.DataFrame) -> pl.DataFrame:
        """`documents`, with the links that they did not have yet."""
        found = documents.select("id", "links").join(self._lists, on="id", how="left", maintain_order="left")
        self._used = pl.concat([self._used, found.filter(pl.col("more").is_not_null())["id"]])
        both = pl.concat_list("links", pl.col("more").fill_null(pl.lit([], TEXT_LIST)))
        links = (
            pl.when(pl.col("more").is_null()).then("links").otherwise(both.list.unique(maintain_order=True))
        )
        return documents.with_columns(found.select(links=links))

    def summary(self) -> str:
        unused = self._lists.filter(~pl.col("id").is_in(self._used.implode()))
        total, lost = (int(lists["more"].list.len().sum()) for lists in (self._lists, unused))
        if lost == total:
            example = f", such as '{unused['id'][0]}'," if total else ""
            raise InputError(
                f"None of the citing ids in {self.name}{self._columns}{example} is the id of a document."
            )
        summary = f"{self.name}{self._columns}: {total - lost:,} of {total:,} links added"
        return summary + (f"; the others start at unknown ids, such as '{unused['id'][0]}'" if lost else "")


def _is_index(cells: pl.DataFrame) -> bool:
    """Whether the first column is row numbers: without a heading among headed columns, or plain 0, 1, 2..."""
    column = cells[:, 0]
    if cells[0, 1] and re.fullmatch(r"(Unnamed: [\d.]+)?", column[0] or ""):
        return column[1:].str.contains(r"^\d+$").all()
    numbers = column.drop_nulls()
    return len(numbers) > 2 and (numbers == pl.int_range(len(numbers), eager=True).cast(pl.String)).all()


def _cells(file: InputFile) -> pl.DataFrame:
    """Every row as text, a header too."""
    format = formats.BY_EXTENSION.get(file.extension)
    if format in ("Excel", "Parquet", "JSON"):
        table = formats.open_tables(file, format, {"id": tuple(STARTS), "links": tuple(ENDS)})[0]
        rows = pl.concat([pl.DataFrame(), *table.batches(table.new_report())], how="diagonal").drop(
            ROW, strict=False
        )
        header = pl.DataFrame({name: [None if UNNAMED.fullmatch(name) else name] for name in rows.columns})
        return pl.concat([header, pl.DataFrame(list(map(tidy, rows)))], how="vertical_relaxed")
    with open_text(file.path) as stream:
        text = re.sub(r"(?m)^(?:[#%].*|[ \t]*)\n", "", stream.read())
    first = text.partition("\n")[0]
    separator = next((mark for mark in "\t,;|" if mark in first), None)
    if separator is None:
        text, separator = re.sub(r"(?m)^ +", "", text), " "
        text = re.sub(r"  +", " ", text)
    if not text:
        return pl.DataFrame()
    return pl.read_csv(
        text.encode(), has_header=False, separator=separator, infer_schema=False, truncate_ragged_lines=True
    )
