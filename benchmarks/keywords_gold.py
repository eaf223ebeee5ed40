"""The gold sets for keywords, and how phrases are scored against them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
import Stemmer

TOP = 10
FEWEST_WORDS = 30
MOST_DOCUMENTS = 500
SETS = {
    "Hulth": "keywords_hulth2003",
    "KDD": "keywords_kdd",
    "Marujo": "keywords_marujo2012",
    "SemEval": "keywords_semeval2010",
    "VIS": "citations_vispub",
    "CACM": "citations_cacm",
}
porter = Stemmer.Stemmer("porter")


@dataclass(frozen=True)
class GoldSet:
    documents: pl.DataFrame  # id, title, text
    gold: list[set[str]]

    @property
    def texts(self) -> list[str]:
        return [f"{title}.\n{text}" if title else text for _, title, text in self.documents.iter_rows()]

    def f1(self, predictions: Sequence[Sequence[str]]) -> float:
        """F1 of the first ten distinct stemmed phrases, averaged over the first documents, in percent."""
        scores = []
        for phrases, gold in zip(predictions, self.gold, strict=False):
            found = list(dict.fromkeys(map(stemmed, phrases)))[:TOP]
            scores.append(2 * len(gold.intersection(found)) / (len(found) + len(gold)))
        return 100 * float(np.mean(scores))


def stemmed(phrase: str) -> str:
    return " ".join(porter.stemWords(re.findall(r"\w+", phrase.lower())))


def gold_set(data: Path, name: str) -> GoldSet:
    """The set's documents of thirty words or more, shuffled, so that the first few are a sample."""
    table = pl.read_parquet(data / f"{SETS[name]}.parquet").filter(
        pl.col("keywords").list.len() > 0, pl.col("text").str.count_matches(r"\S+") >= FEWEST_WORDS
    )
    table = table[np.random.default_rng(0).permutation(len(table))[:MOST_DOCUMENTS]]
    # SemEval's phrases come stemmed.
    normal = (lambda phrase: " ".join(re.findall(r"\w+", phrase))) if name == "SemEval" else stemmed
    return GoldSet(table.select("id", "title", "text"), [set(map(normal, row)) for row in table["keywords"]])
