"""Which document of the corpus a reference means. A missed link is better than an invented one."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from explorer.readers.works import COPY_MARK, DOI, RECORD_IDS, doi_in, folded, id_key, surname, title_key

if TYPE_CHECKING:
    from explorer.corpus.index import Index

PARTICLES = r"^(?:v[ao]n|de[lnr]?|d[aiu]|l[ae]|te[nr])+"  # older references join them to the name: "VANECK"
CHUNK = 200_000  # references compared with titles at a time


def citations(index: "Index") -> tuple[np.ndarray, np.ndarray]:
    """The citing and the cited row of each link inside the corpus, once each and in ascending order."""

    def build() -> dict[str, np.ndarray]:
        cited = matches(index)
        citing = np.repeat(np.arange(index.size), index.table["links"].list.len().to_numpy())
        pairs = np.unique((citing * index.size + cited)[(cited >= 0) & (cited != citing)])
        return {
            "citing": (pairs // index.size).astype(np.int32),
            "cited": (pairs % index.size).astype(np.int32),
        }

    found = index.cached("citations", build, by_words=False)
    return found["citing"], found["cited"]


def matches(index: "Index") -> np.ndarray:
    """For each reference of each document in turn, the row it means, or -1."""
    return index.cached("references", lambda: {"rows": match_references(index.table)}, by_words=False)["rows"]


def shown_links(index: "Index") -> pl.Series:
    """The `links` column, with the cited document's id wherever a reference was matched."""
    table = index.table
    if not table["links"].list.len().sum():
        return table["links"]
    cited = pl.Series(matches(index))
    ids = table["id"].gather(cited.set(cited < 0, None))
    shown = _references(table).with_columns(text=pl.coalesce(ids, "text")).group_by("citing").agg("text")
    rows = (
        table.select("links")
        .with_row_index("citing")
        .join(shown, on="citing", how="left", maintain_order="left")
    )
    return rows.select(links=pl.coalesce("text", "links")).to_series()


def match_references(table: pl.DataFrame) -> np.ndarray:
    """By id, then by DOI, then by author and year together with volume and page or the whole title."""
    references = _references(table).with_row_index("place")
    cited = np.full(references.height, -1, np.int32)
    if references.is_empty():
        return cited
    documents = _documents(table)
    for rule in (_by_copied_id, _by_id, _by_other_id, _by_doi, _by_page, _by_title):
        if (rest := references.filter(cited < 0)).is_empty():
            break
        found = rule(rest, documents).select("place", "row").unique()
        certain = found.filter(pl.col("place").is_unique())
        cited[certain["place"].to_numpy()] = certain["row"].to_numpy()
    return cited


def _references(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(text="links").with_row_index("citing").explode("text", empty_as_null=False)


def _documents(table: pl.DataFrame) -> pl.DataFrame:
    def own(name: str) -> pl.Expr:
        found = [pl.col(column) for column in table.columns if column.casefold() == name]
        return pl.coalesce(*found, pl.lit(None, pl.String))

    return table.select(
        "id",
        "title",
        "date",
        "url",
        "authors",
        **{name: own(name) for name in (DOI, RECORD_IDS, "volume", "first_page")},
    ).with_row_index("row")


def _by_copied_id(references: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Two files may both number their rows from 1: then "7~2" citing "3" means "3~2"."""
    marks = documents["id"].str.extract(f"({COPY_MARK})").gather(references["citing"])
    return references.with_columns(id=pl.col("text") + marks).drop_nulls("id").join(documents, on="id")


def _by_id(references: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    return references.join(documents.select("row", text="id"), on="text")


def _by_other_id(references: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    names = pl.concat_list("id", "url", pl.col(RECORD_IDS).fill_null("").str.split("; "))
    keys = documents.select("row", key=names).explode("key").with_columns(id_key(pl.col("key")))
    keys = keys.filter(pl.col("key") != "").unique().filter(pl.col("key").is_unique())
    return references.select("place", key=id_key(pl.col("text"))).join(keys, on="key")


def _doi() -> pl.Expr:
    return pl.coalesce(doi_in(pl.col(DOI)), doi_in(pl.col("id")), doi_in(pl.col("url"), within_links=False))


def _by_doi(references: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    dois = documents.select("row", doi=_doi()).filter(pl.col("doi").is_unique())
    return references.select("place", doi=doi_in(pl.col("text"))).join(dois, on="doi")


def _candidates(references: pl.DataFrame, documents: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    """Pairs whose reference starts with the document's first author and has its year, and no other DOI."""
    text = pl.col("text")
    names = (
        folded(text.str.extract(r"^([^,(]{1,60})")).str.replace_all(r"['’]", "").str.extract_all(r"\p{L}{2,}")
    )
    cited = references.with_columns(
        author=pl.concat_list(
            names.list.head(4), names.list.first().str.replace(PARTICLES, "")
        ).list.unique(),
        year=text.str.extract_all(r"\b(?:1[6-9]|20)\d\d\b").list.unique(),
        cited_doi=doi_in(text),
    )
    long_title = pl.when(pl.col("title").str.len_chars() > 40).then("title")
    works = documents.with_columns(
        # A reference to a work without authors starts with its title.
        author=surname(pl.col("authors").list.first()).fill_null(
            folded(long_title).str.extract(r"\p{L}{2,}", 0)
        ),
        year=pl.col("date").dt.year().cast(pl.String),
        doi=_doi(),
    ).drop("id", "url", "authors", "date", RECORD_IDS)
    pairs = cited.explode("author").explode("year").join(works, on=["author", "year", *on])
    return pairs.filter(
        (pl.col("cited_doi") == pl.col("doi")).fill_null(True), pl.col("citing") != pl.col("row")
    )


def _by_page(references: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """Web of Science gives no titles: "Lee A, 2004, J NAME, V32, P115"."""
    place = pl.col("text").str.to_uppercase().str.extract_groups(r", V(?<volume>\w+), P(?<first_page>\w+)")
    references = references.with_columns(place.struct.unnest()).drop_nulls("volume")
    documents = documents.with_columns(pl.col("volume", "first_page").str.to_uppercase()).drop_nulls("volume")
    return _candidates(references, documents, ["volume", "first_page"])


def _by_title(references: pl.DataFrame, documents: pl.DataFrame) -> pl.DataFrame:
    """A title must fill whole clauses of a reference: "Deep learning" is not "Deep learning for graphs"."""
    worded = references.filter(pl.col("text").str.contains(r" .* .* "))
    if worded.is_empty():
        return pl.DataFrame(schema={"place": pl.UInt32, "row": pl.UInt32})
    title, clauses = pl.col("title"), pl.col("clauses")
    documents = documents.with_columns(key=title_key(title)).filter(pl.col("key").str.len_chars() > 6)
    found = []
    for chunk in worded.iter_slices(CHUNK):
        pairs = _candidates(chunk, documents, [])
        distinct = pairs.unique("place").select("place", letters=title_key(pl.col("text")))
        pairs = pairs.join(distinct, on="place").filter(
            pl.col("letters").str.contains(pl.col("key"), literal=True)
        )
        pairs = pairs.with_columns(clauses=_clauses(pl.col("text")), length=pl.col("key").str.len_chars())
        exact = clauses.str.contains(_clauses(title), literal=True)
        # Commas inside a title come and go. This pattern lets a bar stand after any letter.
        pattern = r"\|" + pl.col("key").str.replace_all("(.)", r"${1}\|?") + r"\|"
        found += [pairs.filter(exact), pairs.filter(~exact).filter(clauses.str.contains(pattern))]
    return pl.concat(found).filter(pl.col("length") == pl.col("length").max().over("place"))


def _clauses(text: pl.Expr) -> pl.Expr:
    """Only letters and digits, with a bar wherever a title could start or end."""
    marked = "|" + folded(text).str.replace_all(r"""[,.;?!()\[\]"“”]""", "|") + "|"
    return marked.str.replace_all(r"[^\p{L}\p{N}|]", "").str.replace_all(r"\|+", "|")
