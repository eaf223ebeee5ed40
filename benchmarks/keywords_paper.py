"""The three tables of Tixier et al. (2016): their preprocessing and scoring, Explorer's graph and rules."""

import re
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import print_table
from benchmarks.keywords_gold import SETS, porter
from explorer.arrays import places_in_groups
from explorer.methods.keywords.graph import word_graph
from explorer.methods.keywords.rules import Hierarchy
from explorer.text.reader import read_windows

RULES = ["dens", "inf", "crp", "cre", "main", "trp", "tre"]
# Decomposition, window, words that crp and trp keep (None for a third), and the published F1 of each rule.
SETTINGS = {
    "Hulth": ("truss", 11, None, [56.09, 55.98, 45.75, 44.11, 50.49, 48.79, 45.77]),
    "Marujo": ("weighted", 13, None, [52.94, 49.10, 40.75, 34.41, 36.44, 41.44, 30.68]),
    "SemEval": ("truss", 20, 15, [15.06, 26.68, 38.98, 34.86, 32.83, 37.64, 37.55]),
}


def words_of(text: str) -> list[str]:
    words = re.findall(r"[a-z\d]+(?:-[a-z\d]+)*", re.sub("['’]", "", text.lower()))
    return [word for word in words if not word.isdigit() or (len(word) == 4 and 1800 <= int(word) < 2100)]


def candidates(name: str, table: pl.DataFrame) -> list[list[str]]:
    """Each document's stems, after the word-class filter and the SMART stop list (which YAKE ships)."""
    stop_words = set((files("yake") / "core" / "StopwordsList" / "stopwords_en.txt").read_text().split())
    if name == "SemEval":
        tagged = (re.findall(r"(\S+)/(?:jjs?|nn[sp]?)(?!\S)", text) for text in table["text_tagged"])
        documents = [words_of(" ".join(words)) for words in tagged]
    else:
        documents = [words_of(f"{title} {text}") for title, text in table.select("title", "text").iter_rows()]
    if name == "Hulth":
        documents = [
            [word for word, tag in zip(words, tags, strict=True) if tag in ("NOUN", "PROPN", "ADJ")]
            for words, tags in zip(documents, read_windows("en", "tagger", documents), strict=True)
        ]
    return [porter.stemWords([w for w in words if len(w) > 1 and w not in stop_words]) for words in documents]


def reproduce(data: Path, name: str) -> None:
    decomposition, window, count, published = SETTINGS[name]
    table = pl.read_parquet(data / f"{SETS[name]}.parquet")
    gold = [
        set(porter.stemWords([word for word in " ".join(phrases).lower().split() if len(word) > 1]))
        for phrases in table["keywords"]
    ]
    documents = candidates(name, table)
    stems, terms = np.unique([stem for stems in documents for stem in stems], return_inverse=True)
    graph = word_graph(terms, np.repeat(np.arange(len(table)), list(map(len, documents))), window=window)
    hierarchy = Hierarchy(graph, decomposition)
    is_gold = np.array(
        [stems[term] in gold[row] for term, row in zip(graph.terms, graph.documents, strict=True)]
    )
    wanted = np.array(list(map(len, gold)))

    def measures(kept: np.ndarray) -> dict[str, float]:
        found, hits = (np.bincount(graph.documents, values, len(table)) for values in (kept, kept & is_gold))
        shares = {"P": (hits, found), "R": (hits, wanted), "F1": (2 * hits, found + wanted)}
        return {key: 100 * (a / np.maximum(b, 1))[wanted > 0].mean() for key, (a, b) in shares.items()}

    results = {rule: measures(hierarchy.kept(rule, count=count)) for rule in RULES}
    for rule, figure in zip(RULES, published, strict=True):
        results[rule] |= {"paper's F1": figure, "difference": results[rule]["F1"] - figure}
    by_frequency = np.lexsort((-np.bincount(graph.word_nodes), graph.documents))
    as_many = np.bincount(graph.documents, hierarchy.kept("crp", count=count))[graph.documents]
    frequent = np.zeros(len(is_gold), bool)
    frequent[by_frequency] = places_in_groups(graph.documents) < as_many
    results["every candidate"] = measures(np.ones(len(is_gold), bool))
    results["most frequent, as many as crp"] = measures(frequent)
    print_table(
        f"{name}: {decomposition}, window {window}, {(wanted > 0).sum()} of {len(table)} documents with gold",
        [{"rule": rule} | {k: f"{v:.1f}" for k, v in values.items()} for rule, values in results.items()],
    )
