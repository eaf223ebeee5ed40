"""Recognise a file's format, by its content where that tells and else by its name, and open it as tables."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from explorer.errors import InputError
from explorer.readers import databases
from explorer.readers.columns import ColumnMap
from explorer.readers.files import check_office_size
from explorer.readers.frames import read_parquet
from explorer.readers.table import InputFile, Table

BY_EXTENSION = {
    extension: format
    for format, extensions in {
        "CSV": ".csv .tsv .tab",
        "Excel": ".xlsx .xlsm .xlsb .xls .ods",
        "JSON": ".json .jsonl .ndjson",
        "Parquet": ".parquet .pq",
        "text": ".txt .text",
        "Markdown": ".md .markdown",
        "HTML": ".html .htm .xhtml",
        "PDF": ".pdf",
        "Word": ".docx",
        "feed": ".xml .rss .atom .rdf",
        "RIS": ".ris",
        "Web of Science": ".ciw .isi",
        "BibTeX": ".bib .bibtex",
        "PubMed": ".nbib .medline",
    }.items()
    for extension in extensions.split()
}
PROSE = ("text", "Markdown", "HTML", "PDF", "Word")
STREAMED = ("CSV", "JSON", "Parquet")
BINARY = ("Excel", "Parquet", "PDF", "Word")
BY_START = {
    "Web of Science": r"\s*(FN .*\n(VR .*\n)?\s*)?PT [A-Z]\s*\n",
    "PubMed": r"\s*PMID- ?\d+\s*\n",
    "RIS": r"(.*\n){0,10}?TY {1,2}- ?\w+\s*\n[A-Z][A-Z0-9] {1,2}-",
    "BibTeX": r"(%.*\n|[ \t]*\n)*+(.*\n){0,3}?@\w+ ?\{[^\n]*,\s*[\w-]+\s*=",
    "HTML": r"(?i)\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b",
    "feed": r"(?s)\s*(<[?!].*?)?<(rss|feed|rdf:RDF)\b",
    "JSON": r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
}
START_CHARACTERS = 2**20


def format_of(file: InputFile, chosen: ColumnMap) -> str:
    named = BY_EXTENSION.get(file.extension)
    with file.path.open("rb") as stream:
        magic = stream.read(8)
    if not magic:
        raise InputError(f"{file.name} is empty.")
    if magic.startswith((b"PAR1", b"%PDF-")):
        return "Parquet" if magic.startswith(b"PAR1") else "PDF"
    if magic.startswith(b"PK\x03\x04") and zipfile.is_zipfile(file.path):
        with zipfile.ZipFile(file.path) as archive:
            parts = {name.partition("/")[0] for name in archive.namelist()}
        named = "Word" if "word" in parts else "Excel" if "xl" in parts or file.extension == ".ods" else None
        if named is None:
            raise _unknown(file)
    # Some programs give a text file the name of a workbook.
    if named in BINARY and (file.extension != ".xls" or magic.startswith(b"\xd0\xcf")):
        return named
    if named in ("Markdown", "HTML"):
        return named
    if named is None and file.extension and file.inner:
        raise _unknown(file)
    return _text_format(file, named, chosen)


def _text_format(file: InputFile, named: str | None, chosen: ColumnMap) -> str:
    from explorer.readers.decoding import read_text
    from explorer.readers.delimited import holds_table

    try:
        start = read_text(file.path, 2**14)
    except UnicodeError:
        if named:
            raise
        raise _unknown(file) from None
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", start)) > 8 + len(start) / 20:
        raise (
            InputError(f"{file.name} does not hold text: it is damaged or of another format.")
            if named
            else _unknown(file)
        )
    for format, pattern in BY_START.items():
        if re.match(pattern, start[:4_000].replace("\xa0", " ")):
            return format
    if named == "feed":
        raise InputError(
            f"{file.name} is XML, but not an RSS or Atom feed. Export the records as CSV, JSON or RIS."
        )
    if named not in (None, "text", "Excel"):
        return named or ""
    return "CSV" if named == "Excel" or holds_table(start, chosen) else "text"


def _unknown(file: InputFile) -> InputError:
    return InputError(
        f"{file.name} is not in a format that can be read. Save it as CSV, Excel, JSON, Parquet, text, "
        "Markdown, HTML, PDF, Word (.docx), RSS, Atom, RIS or BibTeX."
    )


def open_tables(file: InputFile, format: str, chosen: ColumnMap) -> list[Table]:
    """The tables in a file. A reader's library is imported only when a file needs it."""
    if format == "Parquet":
        return [read_parquet(file)]
    if format == "CSV":
        from explorer.readers.decoding import read_text
        from explorer.readers.delimited import find_layout, read_delimited

        start = read_text(file.path, START_CHARACTERS)
        return [read_delimited(file, find_layout(start, chosen))]
    if format == "JSON":
        from explorer.readers.records import read_json

        return [read_json(file)]
    if format == "Excel":
        from explorer.readers.sheets import read_workbook

        check_office_size(file)
        return read_workbook(file, chosen)
    if format == "feed":
        from explorer.readers.feeds import read_feed

        return [read_feed(file)]
    if format == "BibTeX":
        from explorer.readers.bibtex import read_bibtex

        return [databases.as_works(read_bibtex(file), databases.BIBTEX, chosen)]
    from explorer.readers.tagged import read_tagged

    database = {"RIS": databases.RIS, "PubMed": databases.PUBMED}.get(format, databases.WEB_OF_SCIENCE)
    return [databases.as_works(read_tagged(file, format), database, chosen)]


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Whatever a library raises about a damaged file becomes a message that names the file."""
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except UnicodeDecodeError as error:
        near = error.object[max(error.start - 30, 0) : error.end + 10].decode("ascii", "replace")
        raise InputError(
            f"{name} is damaged or mixes text encodings: it is not {error.encoding} near {near!r}. "
            "Save it again as UTF-8."
        ) from None
    except OSError as error:
        raise InputError(f"{name} cannot be read: {error.strerror or error}.") from error
    except (Exception, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise InputError(f"{name} cannot be read; it may be damaged or cut off ({cause[:200]}).") from error
