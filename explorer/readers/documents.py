"""From a table's own columns to documents."""

from collections.abc import Iterator

import polars as pl

from explorer.readers import given, limits
from explorer.readers.cells import TEXT_LIST, as_text, author_lists, link_lists, tidy, without_markup
from explorer.readers.columns import FIELDS, ColumnMap, by_usual_names, quoted
from explorer.readers.dates import DateColumn
from explorer.readers.report import FileReport
from explorer.readers.table import ROW, UNNAMED, Table

UNREAD_DATE = "unread date"
WORDED = ("title", "text", "source", "authors")
HOST = r"^(?:[a-z][a-z0-9+.-]*://(?:[^/@]*@)?|//)?(?:www\d?\.)?((?:[\w-]+\.)+\p{L}[\w-]*)(?:[:/?#]|$)"


def documents(table: Table, report: FileReport, day_first: bool | None) -> Iterator[pl.DataFrame]:
    """The table's documents with their row numbers. An id is null where the table gives none."""
    mapping, seen = table.mapping, set[str]()

    def all_dates() -> Iterator[pl.Series]:
        return (_written_dates(batch, mapping) for batch in table.batches(table.new_report()))

    label = f"{table.name}, column {quoted(mapping['date'])}" if "date" in mapping else table.name
    dates = DateColumn(label, day_first, all_dates)
    for batch in table.batches(report):
        if seen and not seen.issuperset(batch.columns):  # a JSON key can appear late
            mapping = by_usual_names(batch, mapping)
        seen.update(batch.columns)
        shaped = _shaped(batch, mapping, dates, report, table)
        _check_lengths(shaped, table)
        empty = (shaped["title"] == "") & (shaped["text"] == "")
        report.record("dropped", "no title and no text", shaped[ROW].filter(empty))
        if not empty.all():
            yield shaped.filter(~empty) if empty.any() else shaped


def _written_dates(batch: pl.DataFrame, mapping: ColumnMap) -> pl.Series:
    """Several columns are the parts of one date, as year, month and day are."""
    parts = [batch[name] for name in mapping.get("date", ()) if name in batch.columns]
    if len(parts) == 1:
        return parts[0]
    nothing = pl.repeat(None, batch.height, dtype=pl.String, eager=True)
    return pl.select(
        pl.concat_str(nothing, *map(as_text, parts), separator=" ", ignore_nulls=True)
    ).to_series()


def _shaped(
    batch: pl.DataFrame, mapping: ColumnMap, dates: DateColumn, report: FileReport, table: Table
) -> pl.DataFrame:
    nothing = pl.repeat(None, batch.height, dtype=pl.String, eager=True)

    def columns(field: str) -> list[pl.Series]:
        found = [batch[name] for name in mapping.get(field, ()) if name in batch.columns]
        # The readers of pages and feeds have taken the markup out, and what is left of it is text.
        is_raw = field in WORDED and (table.bibliographic or not table.fixed)
        return [without_markup(column) for column in found] if is_raw else found

    def first(field: str) -> pl.Series:
        return pl.select(pl.coalesce(*map(tidy, columns(field)), nothing)).to_series()

    def joined(field: str, separator: str) -> pl.Series:
        parts = [tidy(column) for column in columns(field)] or [nothing]
        if len(parts) == 1:
            return parts[0].fill_null("")
        return pl.select(pl.concat_str(parts, separator=separator, ignore_nulls=True)).to_series()

    no_items = pl.repeat([], batch.height, dtype=TEXT_LIST, eager=True)
    url, written = first("url"), _written_dates(batch, mapping)
    fields = {
        "id": _ids(first("id"), report),
        "title": joined("title", " "),
        "text": joined("text", "\n\n"),
        "date": dates.read(written),
        "source": _outlets(first("source")) if "source" in mapping else _hosts(url),
        "url": url,
        "authors": pl.select(pl.concat_list(*map(author_lists, columns("authors")), no_items)).to_series(),
        "links": pl.select(pl.concat_list(*map(link_lists, columns("links")), no_items)).to_series(),
    }
    names = [name for name in given.visible(batch.columns) if name != ROW and not _is_padding(batch[name])]
    used = {name: field for field, chosen in mapping.items() for name in chosen}
    others = {name: f"{name} (original)" if name in FIELDS else name for name in names if name not in used}
    own = {home: as_text(batch[name]) for name, home in others.items()}
    as_given = given.aside(batch) if table.fixed else [batch[name] for name in names]
    hidden = given.hidden_columns(as_given, used | others, fields | own)
    if (
        fields["date"].has_nulls()
        and (unread := tidy(written).set(fields["date"].is_not_null(), None)).count()
    ):
        own[UNREAD_DATE] = unread
        reason = next((why for _, why in report.rows if why.startswith("undated")), None)
        reason = reason or f"undated as the date is unreadable (such as '{unread.drop_nulls()[0][:40]}')"
        report.record("note", reason, batch[ROW].filter(unread.is_not_null()))
    return pl.DataFrame(fields | own | hidden | {ROW: batch[ROW]})


def _is_padding(column: pl.Series) -> bool:
    return not column.count() and bool(UNNAMED.fullmatch(column.name))


def _hosts(urls: pl.Series) -> pl.Series:
    return urls.str.to_lowercase().str.extract(HOST)


def _outlets(sources: pl.Series) -> pl.Series:
    """A source given as a link is its host."""
    return _hosts(sources.str.extract(r"^(https?://\S+)$")).fill_null(sources)


def _ids(ids: pl.Series, report: FileReport) -> pl.Series:
    if ids.str.contains(r"^\d[.,]\d+[eE]\+?\d\d$").any():
        report.note("ids such as 1.2E+18 have lost digits in a spreadsheet or a float column")
    return ids.str.strip_suffix(".0") if ids.str.contains(r"^\d+\.0$").all() else ids


def _check_lengths(batch: pl.DataFrame, table: Table) -> None:
    limit = limits.DOCUMENT_CHARACTERS
    large = batch.filter(pl.col("title").str.len_bytes() + pl.col("text").str.len_bytes() > limit)
    for row in large.filter(pl.col("title").str.len_chars() + pl.col("text").str.len_chars() > limit)[ROW]:
        raise limits.LimitError(
            f"{table.name}, {table.unit} {row}: the document is longer than the limit of {limit:,} "
            "characters. Split it into parts."
        )
