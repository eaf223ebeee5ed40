"""What identifies a published work, however a database or a list of references spells it."""

import polars as pl

COPY_MARK = r"~\d+$"  # "7~2" is the second document that came with the id "7"
DOI = "doi"
RECORD_IDS = "record_ids"  # the ids that databases gave a record; only such records are ever merged
RESOLVERS = r"doi\.org|openalex\.org|pubmed\.ncbi\.nlm\.nih\.gov"
ID_PREFIX = rf"^(?:https?://(?:dx\.|www\.)?(?:(?:{RESOLVERS})/)?|(?:doi|pmid)[: ]+)"


def doi_in(text: pl.Expr, *, within_links: bool = True) -> pl.Expr:
    """The first DOI in a text, in lower case."""
    before = r"\b" if within_links else r"doi\.org/"
    doi = text.str.extract(before + r"(10\.\d{4,9}(?:/|%2[fF])[^\s\"]+)").str.to_lowercase()
    return doi.str.replace_all("%2f", "/").str.replace(r"[.,;\]]+$", "").str.replace(r"^([^(]*)\)$", "$1")


def id_key(text: pl.Expr) -> pl.Expr:
    """An id, DOI or link without the parts that vary."""
    return text.str.to_lowercase().str.replace(ID_PREFIX, "").str.replace(r"^(\d+)\.0$|/$", "$1")


def folded(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKD").str.replace_all(r"\p{Mn}", "").str.to_lowercase()


def title_key(title: pl.Expr) -> pl.Expr:
    return folded(title).str.replace_all(r"[^\p{L}\p{N}]", "").replace("", None)


def surname(name: pl.Expr) -> pl.Expr:
    """The last word of the family name in "van Eck, N.J.", "van Eck NJ" or "Nees Jan van Eck"."""
    family = name.str.replace(r",.*", "").str.replace(
        r"(?: (?:\p{Lu}\.[ -]*)+| \p{Lu}{1,3}| Jr\.?| Sr\.?)+$", ""
    )
    return folded(family).str.replace_all(r"['’]", "").str.extract(r"(\p{L}+)\P{L}*$")
