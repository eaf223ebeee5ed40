"""The key phrases of many documents together: a selection, a topic, a community or a category."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from explorer.arrays import offsets
from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.patterns import Matcher
from explorer.methods.keywords.background import Background
from explorer.methods.keywords.extraction import MOST_KEYWORDS, squeezed
from explorer.methods.keywords.scoring import distinct
from explorer.progress import report
from explorer.text.languages import Language

PHRASE_BONUS = 2  # phrases are spread over more wordings than words are, so each gets fewer votes
NAME_CAPITALS = 0.9  # of a word's votes, the share with a capital that makes it a name


@dataclass(frozen=True)
class GroupPhrase:
    """`rows` are the selected documents that hold the phrase, those where it matters most first."""

    text: str
    score: float
    keyword_in: int  # of those that were read, how many have it, in any form, among their own keywords
    rows: np.ndarray = field(repr=False, compare=False)

    @property
    def documents(self) -> int:
        return len(self.rows)


def without_own_names(index: Index, found: pl.DataFrame) -> pl.DataFrame:
    """These keywords, but for an outlet's name in its own documents."""
    from explorer.corpus.names.linking import outlet_keys

    sources = index.source_ids[found["row"].to_numpy()]
    own = [f"{at} {key}" for at in np.unique(sources[sources >= 0]) for key in outlet_keys(index.sources[at])]
    text = pl.col("text")
    said = pl.format(
        "{} {}", pl.lit(pl.Series(sources)), text.str.to_lowercase().str.replace_all(r"[\W_]", "")
    )
    return found.filter(~(said.is_in(own) & text.str.contains(r"^\p{Lu}")))


def count_votes(found: pl.DataFrame, known: Background, *, share: float, spoken: Language) -> pl.DataFrame:
    """The text, score and voting rows of the best phrases of a group, which is this `share` of its corpus.

    Each document votes for its keywords in `found`. Votes count more for what the corpus seldom holds, and for what
    several documents have in common.
    """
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
            capitals=column("text").str.contains(r"^\p{Lu}").mean(),
        )
    )
    holding = known.phrase_counts(votes["key"].to_numpy())
    voters = votes["row"].list.len().to_numpy()
    # As far as the group is the corpus, the corpus's counts are its own, and what is common is its subject.
    spread = np.maximum(voters, holding / max(known.size, 1) * found["row"].n_unique())
    is_phrase = votes["text"].str.contains(" ").to_numpy()
    is_name = (votes["capitals"].to_numpy() >= NAME_CAPITALS) & (not spoken.capitalises_nouns)
    # But "people" is common anywhere: a plain word is a subject only as often as its holders vote for it.
    weight = np.maximum(known.rarity(holding), share * np.where(is_phrase | is_name, 1, voters / spread))
    weight *= np.where(is_phrase, PHRASE_BONUS, 1) * (1 - (spread + 0.5) ** -0.5)
    ranked = votes.with_columns(score=(column("vote") * pl.Series(weight)).round(4))
    ranked = ranked.sort(-column("score"), "text").filter(squeezed(column("text")).is_first_distinct())
    is_new = distinct(ranked["terms"].to_numpy(), np.zeros(len(ranked)), MOST_KEYWORDS)
    return ranked.filter(is_new).select("text", "score", voters="row")


def holders(corpus: Corpus, ranked: pl.DataFrame) -> Values:
    """The selected rows that hold each of these phrases, its voters first, and where each phrase's start."""
    report("Finding the phrases' documents")
    found = Matcher(corpus.index, ranked["text"].to_list()).holders(corpus.rows.astype(np.int32))
    rows = [
        np.concatenate([voters[np.isin(voters, held)], held[~np.isin(held, voters)]], dtype=np.int32)
        for voters, held in zip(map(pl.Series.to_numpy, ranked["voters"]), found, strict=True)
    ]
    return {
        "rows": np.concatenate([np.empty(0, np.int32), *rows]),
        "starts": offsets(np.array(list(map(len, rows)), int)),
    }
