"""Which of the corpus's forms a typed word stands for: its inflections, synonyms and hyphenated words that hold it."""

from collections import Counter
from functools import lru_cache

import numpy as np
import polars as pl

from explorer.corpus.index import Index
from explorer.corpus.lexicon import read_words
from explorer.text.languages import language
from explorer.text.words import Kind, describe

WHOLE = -1  # the position of a form that is no piece of another


def typed_words(index: Index, text: str) -> list[dict]:
    """A text's tokens, described. Looking them up in the corpus is much quicker than reading them."""
    spoken, typed = language(index.language), text.split()
    stems = spoken.stem([form.lower() for form in typed]) if "".join(typed).isalpha() else []
    known = [
        next((one for one in _with_stem(index, stem) if one["form"] == form and one["position"] == WHOLE), {})
        for form, stem in zip(typed, stems, strict=False)
    ]
    return known if known and all(known) else read_words([text], spoken)[0]


def _with_stem(index: Index, stem: str) -> list[dict]:
    table = _by_stem(index)
    return table[
        table["stem"].search_sorted(stem, "left") : table["stem"].search_sorted(stem, "right")
    ].to_dicts()


def fitting(index: Index, word: dict, *, is_prefix: bool, is_alone: bool) -> list[tuple[int, int, int]]:
    """Where a word stands: the form, which piece of it, and how many pieces that has."""
    if is_prefix:
        table = _by_stem(index)
        return (
            table.filter(pl.col("key").str.starts_with(word["key"])).select("id", "position", "count").rows()
        )
    alike, synonyms = _with_stem(index, word["stem"]), []
    if word["kind"] != Kind.WORD:
        alike = [one for one in alike if one["key"] == word["key"]]
        if word["kind"] == Kind.STOP and len(word["key"]) > 1:
            if word["form"].isupper():  # US and WHO, not us and who
                alike = [one for one in alike if one["form"].isupper()]
            elif is_alone and word["form"].istitle():  # May
                alike = [one for one in alike if one["form"][0].isupper()]
    else:
        if word["form"].isupper():  # The stemmer leaves NGOs as it is.
            alike += [one for one in _with_stem(index, word["key"] + "s") if one not in alike]
        wholes = [one for one in alike if one["position"] == WHOLE]
        others = _other_words(index, word, wholes)
        alike = [one for one in alike if one["form"] not in others]
        if (term := index.term_of(word["stem"])) >= 0:
            synonyms = list(
                set(np.flatnonzero(index.form_terms == term).tolist()) - {o["id"] for o in wholes}
            )
    return [(one["id"], one["position"], one["count"]) for one in alike] + [(s, WHOLE, 1) for s in synonyms]


def _other_words(index: Index, word: dict, forms: list[dict]) -> set[str]:
    """Forms that share a word's stem but not its sense."""
    typed, key = word["form"], word["key"]
    singular = key.removesuffix("s")
    capital: Counter[str] = Counter()  # by key, the uses where the writer had a choice
    lower: Counter[str] = Counter()
    for one in forms:
        uses, where = (capital, "inside") if one["form"][0].isupper() else (lower, "total")
        uses[one["key"]] += int(index.form_counts[where][one["id"]])
    if typed.isupper() and len(key) > 1:  # AIDS is no form of aid, but NGOs is one of NGO.
        others = {one["form"] for one in forms if one["key"] != key and one["form"] != typed + "s"}
        as_typed = sum(index.form_counts["inside"][one["id"]] for one in forms if one["form"] == typed)
        # ICE is not ice, but a word that is seldom shouted is itself, and so is a name in lower case.
        is_other = 10 * as_typed > lower[key] and lower.total() > capital.total()
        return others | {one["form"] for one in forms if is_other and one["form"].islower()}
    if language(index.language).capitalises_nouns:  # Arbeiter is not Arbeit.
        return {one["form"] for one in forms if key.endswith("er") and not one["key"].startswith(key)}
    is_name = capital[key] >= lower[key] if typed[0].isupper() else capital[key] > 10 * lower[key]
    # Roberts is not Robert, though Democrats is Democrat.
    kin = {one["key"] for one in forms if one["key"].removesuffix("s") == singular}
    if is_name and len(kin) > 1 and any(2 * _personal_uses(index, one) > capital[one] for one in kin):
        return {one["form"] for one in forms if one["key"] != key}
    is_noun = is_name or (index.language == "en" and singular.endswith("ing"))  # Housing is not house.
    return {
        one["form"]
        for one in forms
        if one["key"].removesuffix("s") != singular
        and (is_noun or (one["form"][0].isupper() and capital[one["key"]] > lower[one["key"]]))  # Steele
    }


def _personal_uses(index: Index, key: str) -> int:
    """The mentions of all people who have this word in their name."""

    def build() -> dict:
        names = index.names
        columns = {"key": names.labels.str.to_lowercase().str.split(" ")}
        people = pl.DataFrame(columns | {"uses": names.uses})
        return {"table": people.filter(names.types == "person").explode("key").group_by("key").sum()}

    return int(index.cached("personal words", build)["table"].filter(pl.col("key") == key)["uses"].sum())


@lru_cache(maxsize=2)
def _by_stem(index: Index) -> pl.DataFrame:
    """The forms and the pieces of the hyphenated ones, in the order of their stems."""

    def build() -> dict:
        forms = index.spellings.with_row_index("id").with_columns(position=WHOLE, count=1)
        pieces = (
            forms.filter(pl.col("form").str.contains(r"\w-\w"), pl.col("kind") != Kind.LINK)
            .select("id", pl.col("form").str.split("-"))
            .with_columns(count=pl.col("form").list.len().cast(pl.Int32))
            .explode("form")
            .with_columns(position=pl.int_range(pl.len(), dtype=pl.Int32).over("id"))
        )
        pieces = pieces.drop("form").hstack(describe(pieces["form"], language(index.language)))
        return {"table": pl.concat([forms, pieces], how="diagonal").sort("stem").rechunk()}

    return index.cached("spellings by stem", build, by_words=False)["table"]
