"""How good each candidate is: a weighted sum of signs from the text, its graph and the corpus."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit

from explorer.methods.keywords.background import Background
from explorer.methods.keywords.candidates import LONGEST_PHRASE, Batch
from explorer.methods.keywords.rules import Hierarchy

# Set near what `python -m benchmarks.keywords_weights` fits to abstracts, papers and news together.
# The graph, grammar and whole names weigh more than in the fit: readers mind a broken name more than F1 does.
WEIGHTS = {
    "kept": 0.15,
    "centrality": 0.1,
    "frequency": 0.45,
    "free uses": 0.2,
    "repeated phrase": 1.2,
    "lateness": -0.35,
    "rarest word": 0.8,
    "rare phrase": 0.8,
    "topical words": 0.7,
    "known phrase": 1.0,
    "fragment": -0.8,
    "fit": 0.3,
    "word length": 1.1,
    "one word": -0.4,
    "one word in a story": 1.2,
    "four words": -0.5,
    "loose link": -2.2,
    "leads on": -0.4,
    "in name": -0.5,
}
LONGEST_STORY = 3000  # tokens


@dataclass(frozen=True)
class Analysis:
    """A batch, its graph of words and what the rule made of it."""

    batch: Batch
    node_tokens: np.ndarray  # the tokens that are words of the graph
    hierarchy: Hierarchy
    rule: str


def signs(analysis: Analysis, occurrences: pl.DataFrame, known: Background) -> pl.DataFrame:
    """A row for each distinct candidate of each document, with a column for each of the WEIGHTS."""
    batch, column = analysis.batch, pl.col
    found = occurrences.group_by("document", "key", maintain_order=True).agg(
        column("start", "length", "loose").first(),
        column("fit", "whole", "named", "in_name", "leads_on").cast(pl.Float64).mean(),
        uses=pl.len(),
    )
    uses, is_phrase, is_word = column("uses"), column("length") > 1, column("length") == 1
    found = found.with_columns(holding=np.maximum(known.phrase_counts(found["key"].to_numpy()), 1))
    is_new = (uses == 1) & (column("holding") == 1)
    # "Modelling of price" is no phrase in "modelling of price series".
    # Without word classes, any run is in doubt.
    is_doubtful = (column("loose") > 0) & (column("whole") <= 0.5) if batch.has_classes else is_phrase
    found = found.filter(~(is_doubtful & is_new & (column("named") <= 0.5)))
    starts, holding = found["start"].to_numpy(), found["holding"].to_numpy()
    story = pl.lit(pl.Series(_story(batch)[found["document"].to_numpy()]))
    values: dict[str, pl.Expr | pl.Series] = {
        "frequency": uses.log(),
        "free uses": (uses * column("whole") + 0.1).log(),
        "repeated phrase": (1 - 1 / uses) * is_phrase,
        "lateness": pl.Series(np.log1p(batch.places[starts] / 10)),
        "rare phrase": pl.Series(known.rarity(holding)),
        "known phrase": pl.Series(1 - 1 / holding) * is_phrase,
        # Nothing but this one place speaks for it, and here it is part of something longer.
        "fragment": (1 - column("whole")) * is_new,
        "fit": column("fit").log(),
        "one word": is_word,
        "one word in a story": story * column("whole") * is_word,
        "four words": column("length") == 4,
        "loose link": column("loose") * (1 - column("named")) / uses,
        "leads on": column("leads_on"),
        "in name": column("in_name"),
    }
    values |= _word_signs(analysis, starts, found["length"].to_numpy(), known)
    return found.select("document", "key", "start", "length", "uses", **values)


def _story(batch: Batch) -> np.ndarray:
    """From 0 to 1, how much each document is about names, as news is.

    A story's subjects are often single words ("Syria", "drought"), where a paper's are compounds.
    This fades with length, because a book repeats every everyday word.
    """
    names, nouns = (np.bincount(batch.documents, batch.words[c].to_numpy()) for c in ("name", "noun"))
    brevity = LONGEST_STORY / np.maximum(np.bincount(batch.documents), LONGEST_STORY)
    return np.clip((names / np.maximum(nouns, 1) - 0.1) / 0.2, 0, 1) * brevity


def _word_signs(
    analysis: Analysis, starts: np.ndarray, lengths: np.ndarray, known: Background
) -> dict[str, pl.Series]:
    """The signs that a phrase has from its words, of which only those in the graph count."""
    hierarchy, graph, words = analysis.hierarchy, analysis.hierarchy.graph, analysis.batch.words
    token_nodes = np.full(len(words), -1)
    token_nodes[analysis.node_tokens] = graph.word_nodes
    nodes = phrase_words(token_nodes, starts, lengths)
    present = nodes >= 0
    count = present.sum(axis=1)

    def mean(values: np.ndarray) -> pl.Series:
        return pl.Series((values[nodes] * present).sum(axis=1) / count)

    node_words = words.select("key", "letters")[analysis.node_tokens[graph.firsts]]
    rarity, burst = known.word_traits(node_words["key"].to_numpy())
    scores = hierarchy.scores(analysis.rule).astype(np.float64) + 1e-9
    highest = np.zeros(len(analysis.batch.rows))
    np.maximum.at(highest, graph.documents, scores)
    return {
        "kept": mean(hierarchy.kept(analysis.rule)),
        "centrality": mean(np.log(scores / highest[graph.documents])),
        "rarest word": pl.Series((rarity[nodes] * present).max(axis=1)),
        "topical words": mean(burst),
        "word length": mean(np.log(node_words["letters"].to_numpy().clip(4, 10) / 7)),
    }


def score(weights: dict[str, float] = WEIGHTS) -> pl.Expr:
    # Rounded, so that the order of a sum cannot decide a tie.
    return pl.sum_horizontal(
        pl.col(name).cast(pl.Float64) * weight for name, weight in weights.items()
    ).round(6)


def phrase_words(values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """For each phrase, the value of each of its tokens, filled up with -1."""
    steps = np.arange(LONGEST_PHRASE)
    return np.where(steps < lengths[:, None], values.take(starts[:, None] + steps, mode="clip"), -1)


def distinct(terms: np.ndarray, groups: np.ndarray, top: int) -> np.ndarray:
    """Which phrases are the first `top` of their group, once near-duplicates of earlier ones are skipped.

    Two phrases are near-duplicates if one has all the words of the other. `terms` is from `phrase_words`.
    """
    return _distinct(np.array(terms, np.int32, order="C"), np.array(groups, np.int32), min(top, len(terms)))


@njit(cache=True, nogil=True)
def _distinct(terms: np.ndarray, groups: np.ndarray, top: int) -> np.ndarray:
    taken, chosen, count = np.zeros(len(terms), np.bool_), np.zeros(top, np.int64), 0
    for phrase in range(len(terms)):
        if phrase > 0 and groups[phrase] != groups[phrase - 1]:
            count = 0
        is_new = count < top
        for earlier in range(count if is_new else 0):
            if _within(terms, phrase, chosen[earlier]) or _within(terms, chosen[earlier], phrase):
                is_new = False
                break
        if is_new:
            taken[phrase], chosen[count] = True, phrase
            count += 1
    return taken


@njit(cache=True, nogil=True)
def _within(terms: np.ndarray, part: int, whole: int) -> bool:
    for one in range(terms.shape[1]):
        found = terms[part, one] < 0
        for other in range(terms.shape[1]):
            found |= terms[part, one] == terms[whole, other]
        if not found:
            return False
    return True
