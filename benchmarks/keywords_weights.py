"""Fit the weights that rank key phrases, and show how they do on a gold set that they were not fitted to."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize

from benchmarks.harness import fresh_corpus, main, print_table
from benchmarks.keywords_gold import SETS, TOP, GoldSet, gold_set, stemmed
from explorer.methods.keywords.background import background
from explorer.methods.keywords.candidates import batches, find_phrases
from explorer.methods.keywords.extraction import Options, analyse, spellings
from explorer.methods.keywords.scoring import WEIGHTS, distinct, phrase_words, signs

# Indexers and readers choose from the text, as Explorer does. Authors' keywords have three of the six sets.
IMPORTANCE = {"Hulth": 2, "KDD": 1, "Marujo": 1.5, "SemEval": 0.5, "VIS": 1, "CACM": 1}
SHRINKAGE = 0.003


@dataclass(frozen=True)
class Candidates:
    signs: np.ndarray
    terms: np.ndarray
    rows: np.ndarray
    is_gold: np.ndarray
    gold_sizes: np.ndarray

    def f1(self, weights: np.ndarray) -> float:
        order = np.lexsort((-self.signs @ weights, self.rows))
        taken = order[distinct(self.terms[order], self.rows[order], TOP)]
        size = len(self.gold_sizes)
        hits, found = (
            np.bincount(self.rows[taken], self.is_gold[taken], size),
            np.bincount(self.rows[taken], None, size),
        )
        return float(np.mean(200 * hits / (found + self.gold_sizes)))

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Cross-entropy of drawing one of its gold phrases from a document's candidates, and the gradient."""
        scores = self.signs @ weights
        chances = np.exp(scores) / np.bincount(self.rows, np.exp(scores))[self.rows]
        found = np.bincount(self.rows, self.is_gold)[self.rows]
        wanted, size = self.is_gold / np.maximum(found, 1), len(self.gold_sizes)
        return -wanted @ np.log(chances) / size, (chances * (found > 0) - wanted) @ self.signs / size


def candidates(gold: GoldSet) -> Candidates:
    parts = []
    with fresh_corpus(gold.documents, language="en") as corpus:
        index = corpus.index
        for batch in batches(index, corpus.rows, "Finding candidates", lambda batch: batch):
            occurrences = find_phrases(batch)
            found = signs(analyse(batch, Options()), occurrences, background(index))
            found = found.join(
                spellings(index, batch, occurrences), on=["document", "key"], maintain_order="left"
            )
            rows = batch.rows[found["document"].to_numpy()]
            terms = phrase_words(
                batch.words["term"].to_numpy(), found["start"].to_numpy(), found["length"].to_numpy()
            )
            is_gold = [stemmed(text) in gold.gold[row] for text, row in zip(found["text"], rows, strict=True)]
            parts.append((found.select(list(WEIGHTS)).cast(pl.Float64).to_numpy(), terms, rows, is_gold))
    return Candidates(*map(np.concatenate, zip(*parts, strict=True)), np.array(list(map(len, gold.gold))))


def fit(sets: dict[str, Candidates]) -> np.ndarray:
    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = SHRINKAGE * weights @ weights, 2 * SHRINKAGE * weights
        for name, found in sets.items():
            value, slope = found.loss(weights)
            total, gradient = total + IMPORTANCE[name] * value, gradient + IMPORTANCE[name] * slope
        return total, gradient

    return minimize(loss, np.zeros(len(WEIGHTS)), jac=True, method="L-BFGS-B", tol=1e-6).x


def run(data: Path) -> None:
    sets = {name: candidates(gold_set(data, name)) for name in SETS}
    fitted, used = fit(sets), np.array(list(WEIGHTS.values()))
    print_table(
        "Weights",
        [{"sign": name, "fitted": a, "in use": b} for name, a, b in zip(WEIGHTS, fitted, used, strict=True)],
    )
    held_out = {name: fit({other: sets[other] for other in sets if other != name}) for name in sets}
    weightings = {
        "in use": dict.fromkeys(sets, used),
        "fitted": dict.fromkeys(sets, fitted),
        "fitted to the other five": held_out,
    }
    print_table(
        "F1@10",
        [
            {"weights": label} | {name: f"{found.f1(weights[name]):.1f}" for name, found in sets.items()}
            for label, weights in weightings.items()
        ],
    )


if __name__ == "__main__":
    main(run)
