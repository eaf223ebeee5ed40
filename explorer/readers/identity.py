"""Gives every document an id of its own, and tells repeated rows from new ones."""

from collections import Counter

import polars as pl

from explorer.readers.columns import FIELDS
from explorer.readers.duplicates import TELLING_TITLE
from explorer.readers.given import visible
from explorer.readers.report import FileReport
from explorer.readers.table import ROW
from explorer.readers.works import COPY_MARK

MADE_UP = "doc-"
EXPORTED_ID = "explorer_id"  # in a table that Explorer saved, the first of the columns that it added
TELLING_TEXT = 100  # characters; two people may well give the same shorter answer


def given_ids(ids: pl.Series) -> pl.Series:
    """A corpus's ids without what a `Register` made up or added."""
    bare = ids.str.replace(COPY_MARK, "")
    is_made_up = bare == MADE_UP + pl.int_range(1, len(ids) + 1, eager=True).cast(pl.String)
    return bare.zip_with(bare.is_in(ids.implode()), ids).set(is_made_up, None)


class Register:
    """Remembers hashes of the documents so far, stored or added. They are compared within one run only."""

    def __init__(self, stored: pl.DataFrame | None) -> None:
        self.size = 0
        self._seen = pl.DataFrame(schema=dict.fromkeys(("id", "content", "row"), pl.UInt64))
        self._renamed = pl.Series(dtype=pl.UInt64)  # the pairs that renamed documents came with
        self._marked: set[str] = set()
        self._copies = Counter[str]()
        self._table_start = 0
        self._table_rows = pl.Series(dtype=pl.UInt64)
        self._stored, self._unread = stored, pl.Series(dtype=pl.UInt64)
        if stored is not None:
            # The text of a stored document is read only when one of the same size comes.
            marked = stored["id"].str.contains(COPY_MARK).arg_true()
            blank = pl.DataFrame(schema=dict.fromkeys(("content", "row"), pl.UInt64)).clear(stored.height)
            self._remember(stored["id"], _filled(blank, marked, stored))
            self._unread = _sizes(stored)

    def next_table(self) -> None:
        self._table_start, self._table_rows = self.size, self._table_rows.clear()

    def admit(self, batch: pl.DataFrame, report: FileReport) -> pl.DataFrame:
        """The documents of `batch` that are new, each with an id that no other has."""
        if self._stored is not None:
            alike = self._unread.is_in(_sizes(batch).implode()).arg_true()
            self._seen = _filled(self._seen, alike, self._stored)
            self._unread.scatter(alike, None)
        hashes = _hashes(batch)
        named = batch["id"].is_not_null()
        pairs = _pairs(batch["id"].hash(), hashes["content"])
        known = pl.concat([_pairs(self._seen["id"], self._seen["content"]), self._renamed])
        repeated = named & (pairs.is_in(known.implode()) | ~pairs.is_first_distinct())
        report.record("dropped", "already there with the same id and content", batch[ROW].filter(repeated))
        if not named.all():
            repeated |= self._known_rows(batch, hashes, report)
        if repeated.any():
            batch, hashes = batch.filter(~repeated), hashes.filter(~repeated)
        if (unnamed := batch["id"].is_null()).any():
            twins = ~hashes["row"].is_first_distinct() | hashes["row"].is_in(self._seen["row"].implode())
            report.record("note", "though equal to an earlier row", batch[ROW].filter(unnamed & twins))
        ids = self._distinct_ids(batch, report)
        self._remember(ids, hashes)
        report.kept += batch.height
        return batch.with_columns(id=ids).drop(ROW)

    def _known_rows(self, batch: pl.DataFrame, hashes: pl.DataFrame, report: FileReport) -> pl.Series:
        """Which rows without an id an earlier table gave, perhaps with other values in the user's own columns."""
        earlier = self._seen.head(self._table_start)
        alike = batch["id"].is_null() & hashes["content"].is_in(earlier["content"].implode())
        if not alike.any():
            return alike
        earlier = earlier.filter(pl.col("content").is_in(hashes["content"].implode()))
        equal = hashes["row"].is_in(earlier["row"].implode())
        rows = hashes["row"]
        if EXPORTED_ID in batch.columns:
            own = batch.columns[: batch.columns.index(EXPORTED_ID)]
            rows = rows.zip_with(equal, _hashes(batch[own])["row"])
        # Where one table has a text in several different rows, as of a form letter, the text names none of them.
        alone = pl.col("row").n_unique().over("content") == 1
        only = earlier.filter(alone).unique("content")
        twins = hashes["content"].replace_strict(only["content"], only["row"], default=rows)
        again = self._unnamed_repeats(
            twins.zip_with(_is_telling(batch) & hashes.select(alone).to_series(), rows), alike
        )
        report.record("dropped", "already there with the same content", batch[ROW].filter(again & equal))
        reason = "already there but for other columns, whose earlier values stay"
        report.record("dropped", reason, batch[ROW].filter(again & ~equal))
        reason = "though perhaps already there: only other columns differ (an id column would settle it)"
        report.record("note", reason, batch[ROW].filter(alike & ~again & ~equal))
        return again

    def _unnamed_repeats(self, rows: pl.Series, unnamed: pl.Series) -> pl.Series:
        """Equal rows of one table are all kept. Only as many as earlier tables gave count as repeats."""
        earlier = self._seen["row"].head(self._table_start)
        suspects = unnamed & rows.is_in(earlier.implode())
        if not suspects.any():
            return suspects
        mine = rows.filter(suspects)
        self._table_rows = pl.concat([self._table_rows, mine])
        turn = self._table_rows.to_frame("row").select(pl.int_range(pl.len()).over("row")).to_series()
        counts = earlier.filter(earlier.is_in(mine.implode())).value_counts()
        repeats = turn.tail(mine.len()) < mine.replace_strict(counts["row"], counts["count"])
        return suspects.clone().scatter(suspects.arg_true(), repeats)

    def _distinct_ids(self, batch: pl.DataFrame, report: FileReport) -> pl.Series:
        """A document without an id is named after its place in the corpus."""
        places = pl.int_range(self.size + 1, self.size + 1 + batch.height, eager=True)
        ids = batch["id"].fill_null(MADE_UP + places.cast(pl.String))
        taken = ids.hash().is_in(self._seen["id"].implode()) | ~ids.is_first_distinct()
        self._marked.update(ids.filter(ids.str.contains(COPY_MARK)))
        if not taken.any():
            return ids
        reason = "with '~2' or the like added to an id that another document has"
        report.record("note", reason, batch[ROW].filter(taken))
        return ids.clone().scatter(taken.arg_true(), [self._marked_id(name) for name in ids.filter(taken)])

    def _marked_id(self, name: str) -> str:
        while True:
            self._copies[name] += 1
            if (marked := f"{name}~{self._copies[name] + 1}") not in self._marked:
                return marked

    def _remember(self, ids: pl.Series, hashes: pl.DataFrame) -> None:
        self.size += ids.len()
        self._seen = pl.concat([self._seen, hashes.select(id=ids.hash(), content="content", row="row")])
        marked = ids.str.contains(COPY_MARK)
        self._marked.update(ids.filter(marked))
        given = ids.filter(marked).str.replace(COPY_MARK, "")
        self._renamed = pl.concat([self._renamed, _pairs(given.hash(), hashes["content"].filter(marked))])


def _is_telling(documents: pl.DataFrame) -> pl.Series:
    """Whether each is too particular to be written twice: a long text, or a dated headline."""
    title, text = (documents[name].str.len_chars() for name in ("title", "text"))
    return (text >= TELLING_TEXT) | ((text == 0) & (title >= TELLING_TITLE) & documents["date"].is_not_null())


def _sizes(documents: pl.DataFrame) -> pl.Series:
    title, text = (documents[name].str.len_bytes().cast(pl.UInt64) for name in ("title", "text"))
    return title * 2**32 + text


def _filled(table: pl.DataFrame, rows: pl.Series, stored: pl.DataFrame) -> pl.DataFrame:
    """`table` with the hashes of these stored rows."""
    return table.with_columns(table[one.name].clone().scatter(rows, one) for one in _hashes(stored[rows]))


def _pairs(ids: pl.Series, contents: pl.Series) -> pl.Series:
    return ids ^ contents


def _hashes(documents: pl.DataFrame) -> pl.DataFrame:
    """Of each document's `content` and of its whole `row`, but not of links, which an edge list may add."""

    def mixed(cells: dict[str, pl.Expr]) -> pl.Expr:
        """An empty cell counts as little as a missing column, and the order of columns not at all."""
        hashes = (
            pl.when(cell.is_not_null()).then(cell.hash() * (hash(name) % 2**63 | 1))
            for name, cell in cells.items()
        )
        return pl.sum_horizontal(pl.repeat(0, pl.len(), dtype=pl.UInt64), *hashes)

    content = {name: pl.col(name) for name in ("title", "text", "source", "url")}
    content |= {"date": pl.col("date").to_physical(), "authors": pl.col("authors").list.join(";")}
    own = {name: pl.col(name) for name in visible(documents.columns) if name not in (*FIELDS, ROW)}
    return documents.select(content=mixed(content), own=mixed(own)).select(
        "content", row=pl.col("content") ^ pl.col("own")
    )
