"""Large corpora from small ones. Each round respells some words, so names keep coming and nothing is a copy."""

import string
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from explorer.text.languages import language

RESPELLED = 0.3  # share of the distinct content words, in each round


def rounds(table: pl.DataFrame, size: int, *, first_round: int = 0) -> Iterator[pl.DataFrame]:
    """`size` documents, in tables as long as `table`."""
    words = table["text"].head(5_000).str.extract_all(r"[A-Za-z]{4,}").explode().drop_nulls().unique().sort()
    words = words.filter(~words.str.to_lowercase().is_in(list(language("en").stop_words)))
    for number, done in enumerate(range(0, size, len(table)), first_round):
        part = table.head(size - done).with_columns(id=pl.format("{}-{}", "id", pl.lit(number)))
        if number:
            chosen = words.sample(fraction=RESPELLED, seed=number)
            ending = string.ascii_lowercase[number // 26] + string.ascii_lowercase[number % 26] + "x"
            texts = [name for name in ("title", "text") if name in part.columns]
            part = part.with_columns(
                pl.col(texts).str.replace_many({f" {word} ": f" {word}{ending} " for word in chosen})
            )
        yield part


def write_grown(source: Path, target: Path, size: int, *, first_round: int = 0) -> Path:
    table = pl.read_parquet(source)
    with pq.ParquetWriter(target, table.to_arrow().schema) as writer:
        for part in rounds(table, size, first_round=first_round):
            writer.write_table(part.to_arrow(), row_group_size=5_000)
    return target
