"""The key phrases of many documents together: a selection, a topic, a community or a category."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from explorer.corpus.corpus import Corpus
from explorer.corpus.query import holding
from explorer.methods.keywords.background import Background
from explorer.methods.keywords.extraction import squeezed
from explorer.methods.keywords.scoring import distinct
from explorer.progress import report

PHRASE_BONUS = 2  # phrases are spread over more wordings than words are, so each gets fewer votes


@dataclass(frozen=True)
class GroupPhrase:
    """`rows` are the selected documents that hold the phrase, those where it matters most first."""

    text: str
    score: float
    keyword_in: int  # of the documents that were read, how many have it among their own keywords
    rows: np.ndarray = field(repr=False, compare=False)

    @property
    def documents(self) -> int:
        return len(self.rows)


def group_phrases(corpus: Corpus, found: pl.DataFrame, known: Background, top: int) -> list[GroupPhrase]:
    """Each document votes for its keywords in `found`. Votes count more for what the corpus seldom holds."""
    column = pl.col
    votes = (
        found.with_columns(vote=1 / (1 + pl.int_range(pl.len()).over("row")).sqrt())
        .with_columns(alike=pl.len().over("key", "text"))
        .sort(-column("vote"), -column("score"), "row")
        .group_by("key")
        .agg(
            column("vote").sum(),
            column("terms").first(),
            column("text").sort_by("alike", "text").last(),
            "row",
        )
    )
    rarity = known.rarity(known.phrase_counts(votes["key"].to_numpy()))
    bonus = pl.when(column("text").str.contains(" ")).then(PHRASE_BONUS).otherwise(1)
    ranked = votes.with_columns(score=(column("vote") * pl.Series(rarity) * bonus).round(4))
    ranked = ranked.sort(-column("score"), "text").filter(squeezed(column("text")).is_first_distinct())
    ranked = ranked.filter(distinct(ranked["terms"].to_numpy(), np.zeros(len(ranked)), top))
    phrases: list[GroupPhrase] = []
    for text, score, voters in ranked.select("text", "score", "row").iter_rows():
        report("Finding the phrases' documents", len(phrases), len(ranked))
        rows = holding(corpus.index, text)
        others = np.setdiff1d(rows[corpus.mask[rows]], voters)
        phrases.append(GroupPhrase(text, score, len(voters), np.concatenate([voters, others])))
    return phrases
