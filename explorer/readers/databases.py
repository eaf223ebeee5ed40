"""Exports of literature databases: which database a table comes from, and what its columns mean."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import polars as pl

from explorer.readers.cells import NAME_SUFFIX, as_text, without_blanks
from explorer.readers.columns import FIELDS, ColumnMap, find_column, name_key
from explorer.readers.dates import readings
from explorer.readers.given import set_aside
from explorer.readers.report import FileReport
from explorer.readers.table import ROW, Table
from explorer.readers.works import DOI, RECORD_IDS, doi_in

PLACEHOLDER = r"(?i)^\[(no (abstract|title|author|source)[a-z ]*|anonymous)\]$"
INLINE_TAG = r"</?(?:i|b|em|strong|sub|sup|inf|scp|span|italic|bold|p|(?:mml|jats):\w+)(?: [\w:]+=[^<>]*)?>"
# A list of references is cut at "; ", but not between the names of one reference's authors.
REFERENCE = r"(?:[^\n\d,]{1,30},? (?:\p{Lu}\.[ -]?)+\n)*[^\n]+"


@dataclass(frozen=True)
class Database:
    """`signs` and each part of `columns` list alternatives, parted by "|". The first with a value counts."""

    name: str
    signs: str  # each alternative is a set of column names, parted by "+"
    columns: dict[str, str]
    others: str = ""  # further columns that identify a record


SCOPUS = Database(
    "Scopus",
    "EID+Title|Authors+Source title+Cited by|Author(s) ID+Title",
    {
        "id": "EID",
        "title": "Title|Titles",
        "text": "Abstract",
        "year": "Year",
        "source": "Source title",
        "url": "Link",
        "authors": "Author full names|Authors",
        "links": "References",
        "doi": "DOI",
        "volume": "Volume",
        "first_page": "Page start",
    },
    "PubMed ID",
)
WEB_OF_SCIENCE = Database(
    "Web of Science",
    "PT+TI|UT+TI|Article Title+UT (Unique WOS ID)",
    {
        "id": "UT|UT (Unique WOS ID)",
        "title": "TI|Article Title",
        "text": "AB|Abstract",
        "year": "PY|Publication Year",
        "month": "PD|Publication Date|EA|Early Access Date",
        "source": "SO|Source Title",
        "authors": "AF|AU|CA|Author Full Names|Authors|Group Authors",
        "links": "CR|Cited References",
        "doi": "DI|DOI",
        "volume": "VL|Volume",
        "first_page": "BP|Start Page",
    },
    "PM|Pubmed Id",
)
OPENALEX = Database(
    "OpenAlex",
    "id+authorships.author.display_name|id+referenced_works|id+display_name+publication_year",
    {
        "id": "id",
        "title": "title|display_name",
        "text": "abstract",
        "date": "publication_date",
        "year": "publication_year",
        "source": "primary_location.source.display_name",
        "url": "primary_location.landing_page_url",
        "authors": "authorships.author.display_name|authorships.raw_author_name",
        "links": "referenced_works",
        "doi": "doi",
        "volume": "biblio.volume",
        "first_page": "biblio.first_page",
    },
    "ids.pmid",
)
PUBMED = Database(
    "PubMed",
    "PMID+TI|PMID+BTI|PMID+Title+Journal/Book",
    {
        "id": "PMID",
        "title": "TI|BTI|Title",
        "text": "AB|OAB|Abstract",
        "date": "DP",
        "year": "Publication Year",
        "source": "JT|TA|Journal/Book",
        "authors": "FAU|AU|CN|Authors",
        "doi": "DOI|LID|AID",
        "volume": "VI",
        "first_page": "PG",
    },
)
RIS = Database(
    "RIS",
    "",
    {
        "id": "AN|ID",
        "title": "TI|T1|CT|BT",
        "text": "AB|N2",
        "year": "PY|Y1",
        "month": "DA",
        "source": "JF|T2|JO|JA|J2",
        "url": "UR",
        "authors": "AU|A1",
        "links": "CR",
        "doi": "DO",
        "volume": "VL",
        "first_page": "SP",
    },
)
BIBTEX = Database(
    "BibTeX",
    "",
    {
        "id": "unique-id|citation key",
        "title": "title",
        "text": "abstract",
        "date": "date",
        "year": "year",
        "month": "month",
        "source": "journal|journaltitle|booktitle|school|institution",
        "url": "url",
        "authors": "author",
        "links": "cited-references|references",
        "doi": "doi",
        "volume": "volume",
        "first_page": "pages",
    },
    "pmid",
)


def database_of(columns: list[str]) -> Database | None:
    present = set(map(name_key, columns))
    if "text" in present:  # no database has this column: someone has made a table of their own
        return None
    for database in (SCOPUS, WEB_OF_SCIENCE, OPENALEX, PUBMED):
        if any(present.issuperset(map(name_key, sign.split("+"))) for sign in database.signs.split("|")):
            return database
    return None


def as_works(table: Table, database: Database, chosen: ColumnMap) -> Table:
    """The table under the fields' own names. Columns that say something else, or were `chosen`, stay."""
    wanted = {name_key(name) for names in chosen.values() for name in names}

    def batches(report: FileReport) -> Iterator[pl.DataFrame]:
        for batch in table.batches(report):
            cells = batch.drop(ROW) if table.unit == "row" else ()
            yield _standard(batch, database, wanted).with_columns(*map(set_aside, cells))

    mapping: ColumnMap = {field: (field,) for field in FIELDS}
    return replace(
        table,
        format=table.format if database.name in table.format else f"{database.name} {table.format}",
        batches=batches,
        mapping=mapping,
        fixed=True,
        bibliographic=True,
    )


def _standard(batch: pl.DataFrame, database: Database, wanted: set[str]) -> pl.DataFrame:
    def present(names: str) -> list[str]:
        return [column for name in names.split("|") if (column := find_column(name, batch.columns))]

    def values(names: str) -> list[pl.Expr]:
        texts = (pl.col(name).str.strip_chars().str.replace(PLACEHOLDER, "") for name in present(names))
        return [*(text.replace("", None) for text in texts), pl.repeat(None, pl.len(), dtype=pl.String)]

    def value(part: str) -> pl.Expr:
        return pl.coalesce(values(names_of.get(part, "")))

    # A user may have added or renamed columns. But "ID" holds keywords in Web of Science.
    plain = ["title", "date", "year", "url", "authors", "links", "doi", "volume", "first_page"]
    plain += ["id"] * (database != WEB_OF_SCIENCE)
    names_of = database.columns | {part: f"{database.columns.get(part, '')}|{part}" for part in plain}
    used = {name for names in names_of.values() for name in present(names)}
    batch = batch.with_columns(as_text(batch[name]) for name in used | set(present(database.others)))
    doi = pl.coalesce(*map(doi_in, values(names_of["doi"])), doi_in(value("url"), within_links=False))
    identifier = pl.coalesce(doi, value("id")) if database == RIS else pl.coalesce(value("id"), doi)
    record_ids = pl.concat_str(identifier, *values(database.others), separator="; ", ignore_nulls=True)
    standard = batch.select(
        id=identifier,
        title=value("title").str.replace_all(INLINE_TAG, ""),
        text=value("text").str.replace_all(INLINE_TAG, ""),
        date=_dates(batch.select(**{part: value(part) for part in ("date", "year", "month")})),
        source=value("source"),
        url=pl.coalesce(value("url"), "https://doi.org/" + doi),
        authors=_authors(value("authors"), database),
        links=_references(value("links"), database),
        volume=value("volume"),
        first_page=value("first_page").str.extract(r"^(\w+)"),
        **{DOI: doi, RECORD_IDS: record_ids},
    ).to_dict()
    for column in batch:
        if column.name not in used or name_key(column.name) in wanted:
            # Scopus names itself in "Source".
            standard.setdefault("database" if column.name.casefold() == "source" else column.name, column)
    return pl.DataFrame(standard)


def _dates(parts: pl.DataFrame) -> pl.Series:
    """The fullest date that can be read, and else the year."""
    date, year = pl.col("date"), pl.col("year")
    month = pl.col("month").str.replace(r"^(\d\d?)-(\p{L}+)$", "$2 $1")  # a spreadsheet's "APR 15"
    both = pl.when(month.str.contains(r"\d{4}")).then(month).otherwise(year + " " + month)
    # RIS writes "2019/05//Spring" for a date without its day.
    fullest = pl.coalesce(date, both, year).str.replace(r"^(\d{4}(?:/\d\d?){0,2})/\D*$", "$1")
    parts = parts.select(date=fullest, year=pl.coalesce(year, date).str.extract(r"(\d{4})"))
    readable = readings(parts["date"]).select(pl.coalesce("day", "month").is_not_null()).to_series()
    return parts["date"].zip_with(readable, parts["year"])


def _authors(names: pl.Expr, database: Database) -> pl.Expr:
    names = names.str.replace_all(r" \(\d+\)", "").str.replace_all(NAME_SUFFIX, " $1$2")
    if database in (SCOPUS, PUBMED):  # their CSV files may part "Lee A., Ek B." by commas
        parted = names.str.replace_all(r"(\.|\w \p{Lu}{1,3}), (\w[\w'’])", "$1;$2")
        names = pl.when(names.str.contains(";")).then(names).otherwise(parted)
    return without_blanks(names.str.extract_all(r"[^;|]+"))


def _references(text: pl.Expr, database: Database) -> pl.Expr:
    lines = text.str.replace_all(r"[|;,] ?" if database == OPENALEX else r";\s+|;$", "\n")
    return without_blanks(
        lines.str.extract_all(REFERENCE).list.eval(pl.element().str.replace_all("\n", "; "))
    )
