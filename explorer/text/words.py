"""What a spelling decides alone: its kind, and the stem under which it is counted."""

from enum import IntEnum

import polars as pl

from explorer.text.languages import Language

LONGEST_WORD = 60  # characters; anything longer is a code or debris
REPOST = "RT"  # stands before the handle of a post's first author


class Kind(IntEnum):
    WORD = 0
    STOP = 1
    NUMBER = 2
    PUNCTUATION = 3
    LINK = 4
    HANDLE = 5


def describe(forms: pl.Series, language: Language) -> pl.DataFrame:
    """For each spelling: form, key (lower case, without a hashtag's #), kind and stem."""
    form, key = pl.col("form"), pl.col("key")
    stop_words = list(language.stop_words)
    contracted = key.str.extract(r"^(\w+)'\w{1,2}$").is_in(stop_words) | key.str.ends_with("n't")
    kind = (
        pl.when(form.str.contains(r"^@\w"))
        .then(Kind.HANDLE)
        .when(form.str.contains(r"://|\w@\w|\w\w\.\p{Ll}{2}") | (form.str.len_chars() > LONGEST_WORD))
        .then(Kind.LINK)
        .when(form.str.contains(r"^&.*;$|^\W*$|^_+$"))
        .then(Kind.PUNCTUATION)
        .when(key.str.contains(r"^\P{L}+$|^\d[\d.,:]*(st|nd|rd|th|s|am|pm|bn|m)$"))
        .then(Kind.NUMBER)
        .when(key.is_in([*stop_words, "'s"]) | contracted | key.str.contains(r"^(\p{Ll}\.?|(\p{Ll}\.)+)$"))
        .then(Kind.STOP)
        .otherwise(Kind.WORD)
    )
    table = pl.DataFrame({"form": forms.cast(pl.String)}).with_columns(
        key=form.str.to_lowercase().str.replace(r"^#(\w)", "$1").str.replace(r"^([^.]+)\.$", "$1")
    )
    # U.N. is the word UN, but e.g. stays a stop word.
    dotted = form.str.contains(r"^(\p{Lu}\.)+\p{Lu}\.?$")
    table = table.with_columns(
        key=pl.when(dotted).then(key.str.replace_all(".", "", literal=True)).otherwise(key)
    )
    return table.with_columns(
        kind=kind.cast(pl.UInt8), stem=pl.Series(language.stem(table["key"].to_list()), dtype=pl.String)
    )
