"""Whether a corpus holds the documents that something was saved on, in whatever order they were imported.

Rows cannot tell, and neither can ids: those that Explorer makes up follow the order of import.
"""

import base64
import zlib

import numpy as np
import polars as pl

from explorer.corpus.index import Index
from explorer.errors import InputError
from explorer.readers.identity import given_ids

MOST_ORDERED = 1_000_000  # documents; the order of more would not fit a settings file


def rows_check(index: Index, rows: np.ndarray) -> int:
    """A number that changes with the words and days of these rows."""
    return zlib.crc32(index.days[rows].tobytes(), zlib.crc32(index.draws[rows].tobytes()))


def content_check(index: Index) -> int:
    """A number that changes with the documents' words, dates and sources, and the lengths of their fields."""
    return zlib.crc32(np.sort(_marks(index)).tobytes())


def order_check(index: Index) -> int:
    """One that also changes with their order and their ids."""
    return zlib.crc32(_marks(index).tobytes(), zlib.crc32(index.table["id"].str.join("\n").item().encode()))


def packed_order(index: Index) -> str:
    """The order of the documents, as text that any corpus of the same documents can follow."""
    if index.size > MOST_ORDERED:
        return ""
    return base64.b64encode(zlib.compress(_by_content(index).astype("<u4").tobytes())).decode()


def rows_in_order(index: Index, packed: str) -> np.ndarray:
    """This corpus's rows, in the order of the one that was packed."""
    try:
        places = np.frombuffer(
            zlib.decompressobj().decompress(base64.b64decode(packed), 4 * index.size), "<u4"
        )
    except (ValueError, zlib.error):
        places = np.zeros(0, "<u4")
    if not np.array_equal(np.sort(places), np.arange(index.size)):
        raise InputError("The settings are damaged: “order” is not an order of their documents.")
    return _by_content(index)[np.argsort(places)]


def _marks(index: Index) -> np.ndarray:
    sizes = pl.col("title", "text").str.len_bytes(), pl.col("authors", "links").list.len()
    marks = index.draws
    for values in (*index.table.select(*sizes), index.days, index.source_ids):
        marks = marks * np.uint64(1_000_003) + np.asarray(values).astype(np.uint64)
    return marks


def _by_content(index: Index) -> np.ndarray:
    """The rows in an order that their import has no say in."""
    keys = index.table.select("date", pl.col("authors").list.join(";"), "url", given_ids(index.table["id"]))
    order = pl.arg_sort_by(pl.Series(_marks(index)), *keys.columns, maintain_order=True)
    return keys.select(order).to_series().to_numpy()
