"""The user's table as it was given, kept beside the documents so that an export can give it back.

Two kinds of hidden column do it. `[name, home]` marks the rows whose table had the column `name`, which went
into the documents' column `home`. `[name]` holds its cells, wherever they differ from what is there.
"""

import json
from collections.abc import Iterable, Mapping

import polars as pl

from explorer.readers.cells import as_text

HIDDEN = "\x1f"  # No column of a user's starts with it: it counts as space, which names lose.
STORED = HIDDEN + "stored"  # a frame with this column holds stored rows, which are imported as they are
ALTERED_LATER = ("id", "links")  # ids are made distinct, and an edge list adds links


def visible(names: Iterable[str]) -> list[str]:
    return [name for name in names if not name.startswith(HIDDEN)]


def set_aside(column: pl.Series) -> pl.Series:
    """A column under its hidden name, for a reader that reshapes its table."""
    return column.alias(_hidden(column.name))


def aside(batch: pl.DataFrame) -> list[pl.Series]:
    return [column.alias(_parts(column.name)[0]) for column in batch if column.name.startswith(HIDDEN)]


def hidden_columns(
    columns: Iterable[pl.Series], homes: Mapping[str, str], documents: Mapping[str, pl.Series]
) -> dict[str, pl.Series]:
    """What `own_table` needs beside these documents. `homes` says where each of the columns went."""
    hidden = {}
    for column in columns:
        home = homes.get(column.name, "")
        hidden[_hidden(column.name, home)] = pl.repeat(True, len(column), eager=True)
        kept = None if home in ALTERED_LATER else documents.get(home)
        if kept is not None and kept.dtype == column.dtype and kept.equals(column):
            continue
        cells = as_text(column).fill_null("")
        if kept is not None and kept.dtype == pl.String:
            rows = (cells != kept.fill_null("")).arg_true()
            # Adding nothing copies these few cells, or the store would get the buffers of all.
            cells = cells.clear(len(cells)).scatter(rows, cells[rows] + "")
        if cells.count():
            hidden[_hidden(column.name)] = cells
    return hidden


def own_table(rows: pl.DataFrame) -> pl.DataFrame | None:
    """The columns that these stored rows came with. None unless all came from tables."""
    marks = [c.name for c in rows if c.name.startswith(HIDDEN) and c.dtype == pl.Boolean and c.any()]
    if not marks or not rows.select(pl.any_horizontal(marks).fill_null(False).all()).item():
        return None
    table: dict[str, pl.Series] = {}
    for mark in marks:
        name, home = _parts(mark)
        cells = rows.get_column(
            _hidden(name), default=pl.repeat(None, rows.height, dtype=pl.String, eager=True)
        )
        if cells.has_nulls() and home in rows.columns:
            cells = cells.fill_null(written(rows[home]))
        cells = cells.zip_with(rows[mark].fill_null(False), table.get(name, cells.clear(rows.height)))
        table[name] = cells
    dates = written(rows["date"]).fill_null("")
    # Dates that were dates, or are written as an export writes them, stay dates in a spreadsheet.
    return pl.DataFrame(
        {
            name: rows["date"] if dates.equals(c.fill_null("")) and rows["date"].count() else c
            for name, c in table.items()
        }
    )


def written(column: pl.Series) -> pl.Series:
    """A column as text, with no time on a date that has none."""
    if column.dtype == pl.Datetime:
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return as_text(column)


def _hidden(*parts: str) -> str:
    return HIDDEN + json.dumps(parts)


def _parts(hidden: str) -> list[str]:
    return json.loads(hidden.removeprefix(HIDDEN))
