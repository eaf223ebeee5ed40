"""Names that capitals alone cut short. Each function gives names, and the whole labels to show them under."""

import re

import numpy as np
import polars as pl

from explorer.arrays import tally, tally_pairs
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.names.asking import OTHER, PERSON
from explorer.corpus.names.linking import Links
from explorer.text.words import Kind

FEWEST = 5  # mentions that make a habit


def compounds(index: Index, spotted: Values, meant: np.ndarray, links: Links) -> list[tuple[int, str]]:
    """Join names that seldom stand apart, as in "Belt and Road"."""
    at = np.flatnonzero(spotted["gaps"] <= 1)
    joiners = np.where(spotted["gaps"][at], spotted["after"][at], -1)
    uses = tally(meant, len(links.names))
    one, other, count = pl.col("one"), pl.col("other"), pl.col("len")
    totals = [pl.lit(pl.Series(uses)).gather(end) for end in (one, other)]
    found = (
        pl.DataFrame({"one": meant[at], "other": meant[at + 1], "joiner": joiners})
        .group_by(pl.all())
        .len()
        .filter(one != other, count >= FEWEST)
        .filter(count >= 0.75 * pl.min_horizontal(totals), count >= 0.3 * pl.max_horizontal(totals))
        .sort("one", "other", "len", "joiner")
    )
    joined = []
    for first, second, form, _ in found.iter_rows():
        joiner = [index.forms[form]] if form >= 0 else []
        if joiner and not re.fullmatch(r"[a-z]{1,3}\.?|&|'s", joiner[0]):
            continue
        # Two people in full stay two, however inseparable.
        if all(
            links.root(n) == n
            and not links.is_apart[n]
            and (links.types[n] != PERSON or len(links.names[n]) == 1)
            for n in (first, second)
        ):
            links.join(first, second)
            joined.append(
                (first, " ".join([*links.names[first], *joiner, *links.names[second]]).replace(" 's", "'s"))
            )
    return joined


def numbered(index: Index, spotted: Values, meant: np.ndarray, links: Links) -> list[tuple[int, str]]:
    """Names that one number mostly follows, as in "Article 50"."""
    at = np.flatnonzero((index.spellings["kind"].to_numpy() == Kind.NUMBER)[spotted["after"]])
    names, forms, counts = tally_pairs(meant[at], spotted["after"][at])
    is_usual = (counts >= FEWEST) & (counts > 0.6 * tally(meant, len(links.names))[names])
    found = zip(names[is_usual].tolist(), index.forms.gather(forms[is_usual]), strict=True)
    return [
        (n, " ".join([*links.names[n], number]))
        for n, number in found
        if links.types[n] == OTHER and links.root(n) == n
    ]
