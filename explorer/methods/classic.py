"""NMF or LDA topics beside the network's, for the same selection (Spitz and Gertz 2018, their evaluation).

Both sides become ranked lists of terms, with names cut into their words. A topic's overlap is its highest
Jaccard index with any topic of the other side, and its coherence the mean NPMI of its pairs of terms, by document.
"""

import time
import warnings
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from explorer.arrays import best, joined
from explorer.corpus.batches import in_batches
from explorer.corpus.collocations import npmi
from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.corpus.index import Index
from explorer.corpus.weighting import commonest
from explorer.errors import InputError, check_choice, check_whole
from explorer.methods.result import Result
from explorer.methods.topics import Topic, Topics, as_topics, topics
from explorer.progress import report

MODELS = {"nmf": "NMF", "lda": "LDA"}
DEPTHS, SHOWN = (5, 10, 50), 10  # terms per topic
MOST_DOCUMENTS, MOST_TERMS, MOST_TOPICS = 20_000, 20_000, 200
MOST_TOKENS = 5_000_000
LDA_PASSES = 10
QUICK_STEPS = 10  # to place a document in a selection that is larger than the sample
COMMON_SHARE = 0.5  # a term in more of the documents says nothing about a topic


@dataclass(frozen=True, eq=False)
class Side:
    """One model's topics: their term ids, best first, and their documents."""

    name: str
    terms: list[list[int]]
    rows: list[np.ndarray]
    seconds: float


def overlaps(first: list[list[int]], second: list[list[int]], depth: int = SHOWN) -> np.ndarray:
    """The Jaccard index of each pair of topics, over their first `depth` terms."""
    ones, others = ([set(terms[:depth]) for terms in side] for side in (first, second))
    return np.array([[len(one & other) / max(len(one | other), 1) for other in others] for one in ones])


def coherence(index: Index, rows: np.ndarray, topics: list[list[int]]) -> list[float]:
    """Each topic's mean NPMI over the pairs of its first terms, from -1 (never together) to 1 (never apart)."""
    wanted = np.unique([term for terms in topics for term in terms[:SHOWN]]).astype(np.int64)
    holds = (index.term_counts[rows][:, wanted] > 0).astype(np.int64)
    together = (holds.T @ holds).toarray() / len(rows)
    scores = npmi(together, np.outer(together.diagonal(), together.diagonal()))
    places = (np.searchsorted(wanted, terms[:SHOWN]) for terms in topics)
    pairs = (scores[np.ix_(own, own)][np.triu_indices(len(own), 1)] for own in places)
    return [float(values.mean()) if len(values) else 0.0 for values in pairs]


@dataclass(frozen=True, eq=False, repr=False)
class Classic(Result):
    """`sides` are the network's topics and the classic model's. Each side's ids count from 1."""

    corpus: Corpus
    topics: Topics
    sides: tuple[Side, Side]
    sample: np.ndarray  # the rows that the model was fitted to, and that coherence is counted in
    seed: int

    @cached_property
    def coherences(self) -> list[list[float]]:
        return [coherence(self.corpus.index, self.sample, side.terms) for side in self.sides]

    @property
    def note(self) -> str:
        ours, theirs = self.sides
        name, count = MODELS[theirs.name], len(self.corpus.distinct_rows)
        shared = overlaps(ours.terms, theirs.terms)
        return (
            f"Coherence (NPMI): {np.mean(self.coherences[0]):.2f} for the network's topics, "
            f"{np.mean(self.coherences[1]):.2f} for {name}. "
            f"Overlap of the first {SHOWN} terms: {shared.max(axis=1).mean():.0%} from the network to {name}, "
            f"{shared.max(axis=0).mean():.0%} back. Time: {ours.seconds:.2f} s and {theirs.seconds:.2f} s."
        ) + f" {name} was fitted to {len(self.sample):,} of {count:,} documents." * (count > len(self.sample))

    def records(self) -> list[dict[str, Any]]:
        """Each side's topics, with the `nearest` of the other side (None if none shares a term)."""
        return [
            {
                "model": side.name,
                "id": at + 1,
                "terms": self.words(number, at + 1),
                "coherence": round(self.coherences[number][at], 4),
                "nearest": int(shared.argmax()) + 1 if shared.any() else None,
                "overlap": round(float(shared.max()), 4),
                "documents": len(side.rows[at]),
            }
            for number, side in enumerate(self.sides)
            for at, shared in enumerate(overlaps(side.terms, self.sides[1 - number].terms))
        ]

    def summary_records(self) -> list[dict[str, Any]]:
        """Mean coherence, time and overlap both ways. As a yardstick, the model is fitted again from another start."""
        ours, theirs = self.sides
        again = self._again
        pairs = (
            (ours, theirs, theirs.name),
            (theirs, ours, ours.name),
            (theirs, again, f"{again.name}, another seed"),
        )
        return [
            {
                "model": side.name,
                "against": against,
                "coherence": round(float(np.mean(self.coherences[side is theirs])), 4),
                "seconds": round(side.seconds, 3),
                **{
                    f"overlap_at_{depth}": round(
                        float(overlaps(side.terms, other.terms, depth).max(axis=1).mean()), 4
                    )
                    for depth in DEPTHS
                },
            }
            for side, other, against in pairs
        ]

    @cached_property
    def _again(self) -> Side:
        ours, theirs = self.sides
        return _fitted(
            self.corpus.only(self.sample, ""), self.sample, theirs.name, len(ours.terms), self.seed + 1
        )

    def assignments(self) -> dict[str, list]:
        """Each document's topics in the network, and its strongest one in the classic model."""
        strongest = np.full(self.corpus.index.size, None)
        for number, rows in enumerate(self.sides[1].rows, 1):
            strongest[rows] = number
        return self.topics.assignments() | {
            f"{self.sides[1].name}_topic": strongest[self.corpus.rows].tolist()
        }

    def words(self, side: int, topic: int) -> list[str]:
        return self.corpus.index.terms.gather(self.sides[side].terms[topic - 1][:SHOWN]).to_list()

    def evidence(self, side: int, topic: int) -> Evidence:
        """The documents of a topic of side 0 or 1. A classic topic has those in which it is the strongest."""
        if side == 0:
            return self.topics.evidence(self.topics.topics[topic - 1])
        words, theirs = self.words(side, topic), self.sides[side]
        return Evidence(
            f"{MODELS[theirs.name]} {topic}: {', '.join(words[:3])}", theirs.rows[topic - 1], tuple(words)
        )

    def _ipython_display_(self) -> None:
        from IPython.display import display

        print(self.note)
        display(self.table)

    def __repr__(self) -> str:
        return f"<Classic: {self.note}>"


def classic(corpus: Corpus | Topics, *, model: str = "nmf", seed: int = 0, **options: Any) -> Classic:
    """As many "nmf" or "lda" topics as the network gives, with overlap, coherence and the time that each took.

    Give a selection, with the options of `topics`, or topics that were already found. Both sides start from the
    stored corpus, so the times are those of answering a new selection.
    """
    check_choice("model", model, MODELS)
    check_whole("seed", seed, 0, 2**31 - 1)
    found = as_topics(corpus, **options)
    if not found.topics:
        raise InputError(found.note)
    if len(found.topics) > MOST_TOPICS:
        raise InputError(f"At most {MOST_TOPICS} topics can be compared, not {len(found.topics):,}.")
    start = time.perf_counter()
    deep = topics(found.corpus, **dict[str, Any](found.options, terms=max(DEPTHS)))
    seconds = time.perf_counter() - start
    ranked = [_ranked_terms(found.corpus.index, topic) for topic in deep.topics]
    ours = Side("explorer", ranked, [topic.rows for topic in found.topics], seconds)
    sample = found.corpus.index.sample(
        found.corpus.distinct_rows, documents=MOST_DOCUMENTS, tokens=MOST_TOKENS
    )
    theirs = _fitted(found.corpus, sample, model, len(ranked), seed)
    return Classic(found.corpus, found, (ours, theirs), sample, seed)


def _ranked_terms(index: Index, topic: Topic) -> list[int]:
    """Names and terms in turn, since their scores are on different scales."""
    nodes = [node for node in chain(*zip_longest(topic.entities, topic.terms)) if node][: 2 * max(DEPTHS)]
    terms = dict.fromkeys(term for node in nodes for term in index.term_ids(node.label) if term >= 0)
    return list(terms)[: max(DEPTHS)]


def _fitted(corpus: Corpus, rows: np.ndarray, model: str, count: int, seed: int) -> Side:
    from sklearn.decomposition import NMF, LatentDirichletAllocation
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.feature_extraction.text import TfidfTransformer
    from sklearn.pipeline import make_pipeline
    from threadpoolctl import threadpool_limits

    report(f"Fitting {MODELS[model]}")
    counts = corpus.index.term_counts
    start = time.perf_counter()
    sample = counts[rows].sorted_indices()
    spread = np.bincount(sample.indices, minlength=sample.shape[1])
    kept = commonest(spread * (spread <= max(2, COMMON_SHARE * len(rows))), MOST_TERMS, least=2)
    if min(sample.shape[0], len(kept)) < max(count, 2):
        raise InputError(
            f"{MODELS[model]} cannot make {count} topics of {sample.shape[0]:,} different documents that share "
            f"{len(kept):,} terms. Select more documents, or ask for fewer topics."
        )
    if model == "nmf":
        # The usual start, from the singular vectors, hardly depends on the seed.
        factors = NMF(count, init="random" if seed else "nndsvda", random_state=seed)
        fitter = make_pipeline(TfidfTransformer(), factors)
    else:
        fitter = factors = LatentDirichletAllocation(count, max_iter=LDA_PASSES, random_state=seed)
    is_sampled = len(rows) < len(corpus.distinct_rows)

    def place(part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each document's strongest topic, or -1, and its weight."""
        selected = counts[part][:, kept].astype(float)
        if model == "nmf":
            weights = fitter.transform(selected) * np.linalg.norm(factors.components_, axis=1)
        else:
            weights = _lda_shares(factors, selected) if is_sampled else fitter.transform(selected)
        has_topic = (np.diff(selected.indptr) > 0) & weights.any(axis=1)
        return np.where(has_topic, weights.argmax(axis=1), -1), weights.max(axis=1)

    # Threaded linear algebra adds in an order that depends on the number of cores.
    with threadpool_limits(1, "blas"), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitter.fit(sample[:, kept].astype(float))
        seconds = time.perf_counter() - start
        if is_sampled:
            factors.set_params(max_iter=QUICK_STEPS)
        strongest, strength = joined(in_batches(corpus.index, corpus.rows, place, stage="Placing documents"))
    order = np.argsort(-np.bincount(strongest + 1, minlength=count + 1)[1:], kind="stable")
    return Side(
        model,
        [kept[best(factors.components_[at], max(DEPTHS))].tolist() for at in order],
        [corpus.rows[best(strength * (strongest == at), len(corpus))] for at in order],
        seconds,
    )


def _lda_shares(model: Any, counts: Any) -> np.ndarray:
    """LDA's first step for all documents at once, where scikit-learn takes many for each in turn."""
    words = model.exp_dirichlet_component_
    shares = counts @ (words / np.maximum(words.sum(axis=0), 1e-300)).T
    return shares / np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
