"""Reading real exports and large tables, beside pandas.

`--data` needs news_allsides.parquet, posts_congress.parquet and a folder `exports` with the files below.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import polars as pl

from benchmarks.harness import main, print_table, timed
from explorer.corpus.links import match_references
from explorer.readers.intake import new_documents
from explorer.readers.report import ImportReport
from explorer.readers.sources import opened

RECORDS = {
    "scopus.csv": 200,
    "scopus_ragged.csv": 58,
    "scopus.ris": 6,
    "scopus.bib": 24,
    "wos_plaintext.txt": 50,
    "wos_tab_utf8.txt": 50,
    "openalex_work.json": 1,
    "openalex_page.json": 1,
    "openalex.csv": 8,
    "pubmed.nbib": 10,
    "rss_bbc.xml": 1,
    "rss_cloudflare.xml": 1,
    "atom_releases.xml": 4,
}
FIELDS = ["id", "title", "text", "date", "source", "authors", "links"]


def batches(path: Path) -> Iterator[pl.DataFrame]:
    """All that an import does before the text is split into words."""
    with opened([path], {}, []) as tables:
        yield from new_documents(tables, None, lambda: None, ImportReport())


def read(path: Path) -> pl.DataFrame:
    return pl.concat(batches(path), how="diagonal")


def exports(folder: Path) -> None:
    rows = []
    for name, records in RECORDS.items():
        documents = read(folder / name)
        assert documents.height == records, f"{name}: {documents.height} documents for {records} records"
        cited = match_references(documents)
        filled = documents.select(
            (pl.col("title", "text") != "").sum(),
            pl.col("date").count(),
            (pl.col("authors").list.len() > 0).sum(),
        )
        counts = {"references": len(cited), "matched": int((cited >= 0).sum())}
        rows.append({"file": name, "documents": records, **filled.row(0, named=True), **counts})
    print_table("Exports: documents with each field", rows)
    tagged, tabbed = (read(folder / name)[FIELDS] for name in ("wos_plaintext.txt", "wos_tab_utf8.txt"))
    assert tagged.equals(tabbed), "the two layouts of one Web of Science export differ"
    print(f"\nThe whole folder gives {read(folder).height} documents from {sum(RECORDS.values())} records.")


def large_tables(data: Path) -> None:
    peers = {
        ".parquet": pd.read_parquet,
        ".csv": lambda path: pd.read_csv(path, dtype=str, keep_default_na=False),
        ".jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("news_allsides", "posts_congress"):
            table = pl.read_parquet(parquet := data / f"{name}.parquet")
            table.with_columns(pl.col("authors").list.join("; ")).write_csv(
                csv := Path(scratch, f"{name}.csv")
            )
            table.write_ndjson(lines := csv.with_suffix(".jsonl"))
            for path in (parquet, csv, lines):
                ours = timed(lambda path=path: sum(batch.height for batch in batches(path)))
                theirs = timed(lambda path=path: len(peers[path.suffix](path)))
                rows.append(
                    {
                        "file": path.name,
                        "MB": path.stat().st_size // 10**6,
                        "documents": ours.value,
                        "Explorer CPU s": ours.cpu_seconds,
                        "pandas CPU s": theirs.cpu_seconds,
                    }
                )
    print_table("Large tables: Explorer also reads dates and lists and checks ids; pandas only parses", rows)


def run(data: Path) -> None:
    exports(data / "exports")
    large_tables(data)


if __name__ == "__main__":
    main(run)
