"""The documents that an import adds: read, merged, given ids and accounted for."""

from collections.abc import Callable, Iterator

import polars as pl

from explorer.errors import InputError
from explorer.readers.documents import documents
from explorer.readers.duplicates import merge_records
from explorer.readers.edges import Edges
from explorer.readers.formats import reading
from explorer.readers.identity import Register
from explorer.readers.report import FileReport, ImportReport
from explorer.readers.table import Table, batch_rows


def new_documents(
    tables: list[Table],
    stored: pl.DataFrame | None,
    restart: Callable[[], None],
    report: ImportReport,
    *,
    day_first: bool | None = None,
    edges: Edges | None = None,
) -> Iterator[pl.DataFrame]:
    """Batches to add. If stored documents change, `restart` is called first and they come again."""

    def read(table: Table, account: FileReport) -> Iterator[pl.DataFrame]:
        with reading(table.name):
            yield from table.batches(account) if table.stored else documents(table, account, day_first)

    report.files = [table.new_report() for table in tables]
    batches = [read(table, account) for table, account in zip(tables, report.files, strict=True)]
    # Whether a record is a duplicate depends on all the others, so these tables are read whole.
    works = {
        place: pl.concat(frames, how="diagonal")
        for place, table in enumerate(tables)
        if table.bibliographic and (frames := list(batches[place]))
    }
    changed = None
    if works:
        changed, left = merge_records(
            stored, [(frame, report.files[place]) for place, frame in works.items()]
        )
        for place, frame in zip(works, left, strict=True):
            batches[place] = _slices(frame)
    stored = stored if changed is None else changed
    if (
        edges
        and stored is not None
        and not (linked := edges.added_to(stored))["links"].equals(stored["links"])
    ):
        stored = changed = linked
    if changed is not None:
        restart()
        yield from _slices(changed)
    register = Register(stored)
    for account, table_batches in zip(report.files, batches, strict=True):
        register.next_table()
        for batch in table_batches:
            if (new := register.admit(batch, account)).height:
                yield edges.added_to(new) if edges else new
    if not register.size:
        names = ", ".join(table.name for table in tables[:3]) or "what was given"
        raise InputError("\n".join([f"There are no documents in {names}.", *report.remarks]))
    if edges:
        report.notes.append(edges.summary())


def _slices(frame: pl.DataFrame) -> Iterator[pl.DataFrame]:
    return frame.iter_slices(batch_rows(frame))
