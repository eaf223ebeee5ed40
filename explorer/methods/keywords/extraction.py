"""From documents to their keywords, a batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from explorer.arrays import offsets, owners, ranges
from explorer.corpus.index import Index
from explorer.errors import check_choice, check_whole
from explorer.methods.keywords.background import Background
from explorer.methods.keywords.candidates import LEAST_SHARE, Batch, batches, find_phrases
from explorer.methods.keywords.graph import word_graph
from explorer.methods.keywords.rules import DECOMPOSITIONS, RULES, Hierarchy
from explorer.methods.keywords.scoring import Analysis, distinct, phrase_words, score, signs

MOST_KEYWORDS = 1000
WIDEST_WINDOW = 50
SPARE = 3  # phrases beyond `top`, for those that turn out to be spellings of one another


@dataclass(frozen=True, kw_only=True)
class Options:
    top: int = 10
    window: int = 8
    decomposition: str = "weighted"
    rule: str = "dens"
    phrases: bool = True

    def __post_init__(self) -> None:
        check_whole("top", self.top, 1, MOST_KEYWORDS)
        check_whole("window", self.window, 2, WIDEST_WINDOW)
        check_choice("decomposition", self.decomposition, DECOMPOSITIONS)
        check_choice("rule", self.rule, RULES)


def analyse(batch: Batch, options: Options) -> Analysis:
    """Build and decompose the graph of the batch's nouns and adjectives."""
    tokens = np.flatnonzero(batch.words["nominal"].to_numpy() >= LEAST_SHARE)
    graph = word_graph(batch.words["term"].to_numpy()[tokens], batch.documents[tokens], window=options.window)
    return Analysis(batch, tokens, Hierarchy(graph, options.decomposition), options.rule)


def extract(index: Index, rows: np.ndarray, options: Options, known: Background) -> Iterator[pl.DataFrame]:
    """The keywords of each batch of these rows, best first: row, key, terms, text, score and uses."""
    return batches(
        index, rows, "Finding keywords", lambda batch: choose(index, analyse(batch, options), options, known)
    )


def keyword_lists(index: Index, rows: np.ndarray, options: Options, known: Background) -> pl.Series:
    """A list of keywords for each of these distinct rows."""
    lists = pl.concat(found.group_by("row").agg("text") for found in extract(index, rows, options, known))
    return (
        pl.DataFrame({"row": rows})
        .join(lists, on="row", how="left", maintain_order="left")["text"]
        .fill_null([])
    )


def choose(index: Index, analysis: Analysis, options: Options, known: Background) -> pl.DataFrame:
    """The keywords of one batch, as `extract` gives them."""
    batch = analysis.batch
    occurrences, ranked = _phrases(analysis, known) if options.phrases else _words(analysis)
    terms = phrase_words(
        batch.words["term"].to_numpy(), ranked["start"].to_numpy(), ranked["length"].to_numpy()
    )
    taken = distinct(terms, ranked["document"].to_numpy(), options.top + SPARE)
    chosen = ranked.select("document", "key", "score", "uses").filter(taken)
    chosen = chosen.with_columns(terms=pl.Series(terms[taken].astype(np.int32)))
    spelled = spellings(index, batch, occurrences.join(chosen, on=["document", "key"], how="semi"))
    chosen = chosen.join(spelled, on=["document", "key"], maintain_order="left")
    chosen = chosen.filter(pl.struct("document", squeezed(pl.col("text"))).is_first_distinct())
    chosen = chosen.filter(pl.int_range(pl.len()).over("document") < options.top)
    return chosen.drop("document").insert_column(
        0, pl.Series("row", batch.rows[chosen["document"].to_numpy()])
    )


def squeezed(text: pl.Expr) -> pl.Expr:
    """What "data sets", "data-set" and "Dataset" have in common, or "Korea" and "Koreans"."""
    return text.str.to_lowercase().str.replace_all(r"[-# ]|s$", "").str.replace("an$", "a")


def _phrases(analysis: Analysis, known: Background) -> tuple[pl.DataFrame, pl.DataFrame]:
    """All occurrences of the candidates, and the distinct ones of each document, best first."""
    occurrences = find_phrases(analysis.batch)
    scored = signs(analysis, occurrences, known).select(
        "document", "key", "start", "length", "uses", score=score()
    )
    return occurrences, scored.sort("document", -pl.col("score"), "start", "length")


def _words(analysis: Analysis) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The same for the single words that the rule keeps."""
    hierarchy, occurrences = analysis.hierarchy, _node_occurrences(analysis)
    graph, ranking = hierarchy.graph, hierarchy.ranking(analysis.rule)
    nodes = occurrences[graph.firsts].with_columns(
        score=hierarchy.scores(analysis.rule).astype(np.float64), uses=np.bincount(graph.word_nodes)
    )
    return occurrences, nodes[ranking[hierarchy.kept(analysis.rule)[ranking]]]


def _node_occurrences(analysis: Analysis) -> pl.DataFrame:
    tokens, batch = analysis.node_tokens, analysis.batch
    columns = {"document": batch.documents[tokens], "key": batch.words["key"].gather(tokens), "start": tokens}
    return pl.DataFrame(columns).with_columns(length=1)


def spell_nodes(index: Index, analysis: Analysis) -> pl.Series:
    """How each word of the graph is mostly written."""
    occurrences = _node_occurrences(analysis)
    nodes, spelled = (
        occurrences[analysis.hierarchy.graph.firsts],
        spellings(index, analysis.batch, occurrences),
    )
    return nodes.join(spelled, on=["document", "key"], maintain_order="left")["text"]


def spellings(index: Index, batch: Batch, occurrences: pl.DataFrame) -> pl.DataFrame:
    """How each phrase is mostly written in its document. Titles and openings count less.

    A synonym is written as the word list says.
    """
    starts, lengths = occurrences["start"].to_numpy(), occurrences["length"].to_numpy()
    forms = index.forms.gather(index.tokens[batch.positions[ranges(starts, starts + lengths)]])
    words = pl.DataFrame({"phrase": owners(offsets(lengths)), "text": forms})
    texts = words.group_by("phrase", maintain_order=True).agg("text")["text"].list.join(" ")
    votes = np.where(batch.follows[starts] & ~batch.in_title[starts], 3, 1)
    return (
        occurrences.with_columns(text=texts, votes=votes)
        .join(batch.synonyms, on=["start", "length"], how="left")
        .with_columns(text=pl.coalesce("label", "text"))
        .group_by("document", "key", "text")
        .agg(pl.col("votes").sum(), pl.col("start").min())
        .sort("votes", "start", descending=[True, False])
        .unique(["document", "key"], keep="first")
        .select("document", "key", "text")
    )
