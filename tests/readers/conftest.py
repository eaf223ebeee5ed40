import polars as pl
import pytest

from explorer.readers.columns import named
from explorer.readers.given import visible
from explorer.readers.intake import new_documents
from explorer.readers.report import ImportReport
from explorer.readers.sources import check_columns, opened


@pytest.fixture
def write(tmp_path):
    def write(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write


@pytest.fixture
def read():
    """The documents that an import would store. The report is left in `read.report`."""

    def read(*paths, columns=None, day_first=None):
        read.report = ImportReport()
        with opened(paths, named(columns), read.report.skipped) as tables:
            check_columns(tables, named(columns))
            batches = new_documents(tables, None, None, read.report, day_first=day_first)
            documents = pl.concat(list(batches), how="diagonal")
            return documents.select(visible(documents.columns))

    return read
