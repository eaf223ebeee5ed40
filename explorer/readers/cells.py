"""The values in a column, as text or as lists of text."""

import html
import json
from collections.abc import Iterable
from html.entities import html5

import polars as pl

# What only a file's history put into a text.
ARTEFACTS = {"\r\n": "\n", "\r": "\n", "\xa0": " ", "\0": ""}
# How combining accents, kana marks and Hangul vowels start in UTF-8. Bytes are far quicker to search for.
COMBINING = (b"\xcc", b"\xcd", b"\xe3\x82\x99", b"\xe3\x82\x9a", b"\xe1\x85")
NAME_SUFFIX = r", (Jr\.?|Sr\.?|II+)(,|;|$)"  # Its comma parts no names.
TEXT_LIST = pl.List(pl.String)
ENTITY = r"&(?:amp;)*(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]+);"  # perhaps escaped twice
_BLOCK = r"(?:p|div|h[1-6]|ul|ol|li|table|blockquote|figure|article|section|main|body)"
# Markup in use, as against a tag that is spoken of.
HTML = "(?is)" + "|".join(
    [
        r"^\s*<(?:!doctype html|html[\s>]).*</",
        rf"^\s*<{_BLOCK}(?:\s[^<>]*)?>(?:.*\S</{_BLOCK}>|.*</\w+>\s*$)",
        r"^\s*<(?:span|font|img|a)\s[^<>=]+=.*>",
        rf"</{_BLOCK}>\s*<{_BLOCK}[\s>]",
        r"[\w.!?]<(?:br|p) ?/?>|<br ?/?>\s*<br",
        r"""<a\s[^<>]*href=["']https?:[^<>]*>[^<>]+</a>""",
    ]
)


def as_text(column: pl.Series) -> pl.Series:
    """Any column as text. Whole numbers have no decimal point, whatever type a blank cell forced on them."""
    if column.dtype == pl.String:
        return column
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype == pl.List and not column.dtype.inner.is_nested():  # type: ignore[attr-defined]
        return column.cast(TEXT_LIST).list.join("; ")
    if column.dtype == pl.Datetime:
        return column.dt.to_string().str.replace(r"\.0+($|\+)", "$1")
    if column.dtype == pl.Duration:
        return column.dt.to_string("iso")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        return pl.Series(column.name, map(_spelled, column.to_list()), pl.String)
    return column.cast(pl.String)


def _spelled(value: object) -> str | None:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def tidy(column: pl.Series) -> pl.Series:
    """Text that is the same however it was saved; null where there is none."""
    text = as_text(column)
    if (rows := _holding(text, [artefact.encode() for artefact in ARTEFACTS])).len():
        text = text.clone().scatter(rows, text[rows].str.replace_many(ARTEFACTS, leftmost=True))
    if (rows := _holding(text, COMBINING)).len():
        text = text.clone().scatter(rows, text[rows].str.normalize("NFC"))
    text = text.str.strip_chars()
    return text.set(text == "", None)


def without_markup(column: pl.Series) -> pl.Series:
    """Cells that are plainly HTML as a reader sees them, and the others with characters for their entities."""
    if column.dtype != pl.String:
        return column
    tagged, escaped = _holding(column, [b"<"]), _holding(column, [b"&"])
    pages = tagged.filter(column[tagged].str.contains(HTML))
    escaped = escaped.filter(column[escaped].str.contains(ENTITY) & ~escaped.is_in(pages.implode()))
    if pages.len():
        from explorer.readers.markup import cell_text

        column = column.clone().scatter(pages, [cell_text(cell) for cell in column[pages]])
    if escaped.len():
        cells = column[escaped]
        found = sorted(cells.str.extract_all(ENTITY).explode().unique(), key=len, reverse=True)
        characters = {entity: _character(entity) for entity in found}
        column = column.clone().scatter(escaped, cells.str.replace_many(characters, leftmost=True))
    return column


def _character(entity: str) -> str:
    name = entity[1:-1].rpartition(";")[2] + ";"
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")


def _holding(text: pl.Series, parts: Iterable[bytes]) -> pl.Series:
    found = pl.any_horizontal(pl.first().cast(pl.Binary).bin.contains(part) for part in parts)
    return text.to_frame().select(found.arg_true()).to_series()


def author_lists(column: pl.Series) -> pl.Series:
    """A comma or "and" parts two people only if both sides are full names: "Lee, Ann" is one person."""
    cell = pl.col("cell").str.replace(r"^[Bb]y ", "").str.replace_all(NAME_SUFFIX, " $1$2")
    full_names = cell.str.replace_all(r",? (and|und|&) |, ?", ";")
    inverted_names = cell.str.replace_all(r"\., (?:and |& )?", ".;").str.replace_all(r" (and|&) ", ";")
    return _lists(
        column,
        pl.when(cell.str.contains(r"[;|\n]"))
        .then(cell.str.extract_all(r"[^;|\n]+"))
        .when(
            full_names.str.contains(r"^[^; ]+ [^;]+(;[^; ]+ [^;]*\p{L}[^;]*)+$")
            & ~cell.str.contains(r", (\p{Lu}\.[ -]?)+(,|$)|^\p{Ll}[^,]*, \p{Lu}[^,]*$")
        )
        .then(full_names.str.split(";"))
        .when(cell.str.contains(r"\., |,.* (and|&) .*,"))
        .then(inverted_names.str.split(";"))
        .when(cell.str.count_matches(",") > 1)
        .then(cell.str.split(","))
        .otherwise(pl.concat_list(cell)),
    )


def link_lists(column: pl.Series) -> pl.Series:
    """Ids may be parted by commas or spaces too; references in words hold both, and some DOIs a semicolon."""
    cell = pl.col("cell")
    return _lists(
        column,
        pl.when(cell.str.contains(r"[;|\n]"))
        .then(cell.str.extract_all(r"(?:CO;2-|co;2-|[^;|\n])+"))
        .when(cell.str.contains(r"^[^\s,]+(, ?[^\s,]+)+$|^\S*[\d/]\S*( +\S*[\d/]\S*)+$"))
        .then(cell.str.extract_all(r"[^\s,]+"))
        .otherwise(pl.concat_list(cell)),
    )


def without_blanks(lists: pl.Expr) -> pl.Expr:
    stripped = lists.list.eval(pl.element().str.strip_chars())
    return stripped.list.filter(pl.element() != "").fill_null(pl.lit([], TEXT_LIST))


def _lists(column: pl.Series, split: pl.Expr) -> pl.Series:
    cell = pl.col("cell")
    if isinstance(column.dtype, pl.List | pl.Array):
        items = cell.cast(pl.List(column.dtype.inner))
        if isinstance(column.dtype.inner, pl.Struct):
            names = [field.name for field in column.dtype.inner.fields]
            items = items.list.eval(pl.element().struct["name" if "name" in names else names[0]])
        return column.to_frame("cell").select(without_blanks(items.cast(TEXT_LIST))).to_series()
    # A list that Python or JSON wrote into one cell.
    written = cell.str.extract_all(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,\[\]'"][^,\[\]]*""")
    item = pl.element()
    unquoted = item.str.replace(r"""^['"](.*)['"]$""", "$1").str.replace_all(r"""\\(['"\\])""", "$1")
    decoded = pl.when(item.str.starts_with('"')).then(item.str.json_path_match("$"))
    lists = (
        pl.when(cell.str.contains(r"""(?s)^\[(\s*['"].*['"]\s*|[\d\s,.]*)\]$"""))
        .then(written.list.eval(pl.coalesce(decoded, unquoted)))
        .otherwise(split)
    )
    cells = tidy(column).to_frame("cell")
    distinct = cells.unique().with_columns(lists=without_blanks(lists))
    return cells.join(distinct, on="cell", how="left", nulls_equal=True, maintain_order="left")["lists"]
