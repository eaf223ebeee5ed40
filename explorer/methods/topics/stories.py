"""Seeds, and their fusion into stories.

A seed is a pair of nodes that are prominent in the same documents, ranked by coverage × √documents. The seed that
explains the most documents which no earlier story explains leads the next story, and takes in the seeds whose
documents read like its own. A pair of hubs, such as a president and his country, stands in documents about
everything: it explains none of them well, so it neither leads nor swallows the stories that they take part in.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from explorer.arrays import best, offsets, ranges
from explorer.methods.topics.nodes import Nodes
from explorer.methods.topics.profiles import Profiles

CANDIDATES = 1_000  # seeds considered at a time
# The cosine of two seeds' centres from which they tell one story: if they share no node, and if they do.
# Key words are much of their own documents' profiles, so seeds of words differ more than their stories do.
ALIKE = {"names": (0.65, 0.65), "words": (0.45, 0.25)}
PLAINLY_ALIKE = 0.4  # documents are one story from this cosine on, even where most are closer still
REACH = {"names": 0.6, "words": 0.45}  # of the usual cosine within a story
SHARPNESS = 6  # how quickly a seed loses weight as its documents are less alike than is typical


@dataclass(frozen=True)
class Story:
    seeds: np.ndarray  # pairs, leader first
    seed_scores: np.ndarray
    score: float  # about the number of documents that its leader is the first to explain
    centre: np.ndarray  # the leader's
    floor: float  # the cosine with the centre under which a document only mentions the story's names
    reach: float  # and that from which a document tells the story without holding a seed


def seed_scores(nodes: Nodes, counted: np.ndarray) -> np.ndarray:
    """Each pair's score among the counted documents; 0 unless it meets in two of them."""
    pairs = nodes.pairs
    if not len(pairs["ends"]):
        return np.zeros(0)
    chosen = counted[pairs["rows"]]
    both = np.add.reduceat(chosen, pairs["starts"][:-1], dtype=np.int32)
    met = np.add.reduceat(chosen & pairs["meets"], pairs["starts"][:-1], dtype=np.int32)
    spread = np.bincount(pairs["prominent"][counted[pairs["prominent_rows"]]], minlength=len(nodes.labels))
    either = spread[pairs["ends"][:, 0]] + spread[pairs["ends"][:, 1]] - both
    return (met > 1) * met / np.maximum(either, 1) * np.sqrt(met)


def seed_rows(nodes: Nodes, seeds: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The counted documents in which each seed meets, one seed after the other, and where each seed's start."""
    starts, ends = nodes.pairs["starts"][seeds], nodes.pairs["starts"][seeds + 1]
    entries = ranges(starts, ends)
    rows = nodes.pairs["rows"][entries]
    kept = counted[rows] & nodes.pairs["meets"][entries]
    return rows[kept].astype(np.int64), offsets(kept)[offsets(ends - starts)]


def stories(nodes: Nodes, profiles: Profiles, counted: np.ndarray, *, merge: bool) -> Iterator[Story]:
    """The stories of the counted documents, strongest first. Asking for more never changes the earlier ones."""
    alike, alike_if_touching = ALIKE[nodes.kind] if merge else (np.inf, np.inf)
    explained = np.zeros(len(counted), np.float32)
    told: list[np.ndarray] = []
    typical = 0.0
    for seeds, scores in _candidates(nodes, counted):
        rows, starts = seed_rows(nodes, seeds, counted)
        centres, cosines = profiles.centres(rows, starts)
        sizes, ends = np.diff(starts), nodes.pairs["ends"][seeds]
        coherence = np.add.reduceat(cosines, starts[:-1]) / sizes
        # Likeness is judged against what is typical of the selection, so that posts and essays need no settings.
        typical = typical or _typical(rows, cosines)
        fits = np.minimum(cosines / typical, 1) ** 2 * np.repeat(
            np.minimum(coherence / typical, 1) ** SHARPNESS, sizes
        )
        fits = np.maximum(fits * profiles.bulk[rows], 1e-6).astype(np.float32)
        is_free = (centres @ np.array(told).T).max(axis=1) < alike if told else np.ones(len(seeds), bool)
        # Gains only fall, so one that is still the highest when measured again is the best.
        gains = np.add.reduceat(fits, starts[:-1], dtype=np.float64)
        while is_free.any():
            leader = int(np.argmax(np.where(is_free, gains, -1)))
            own = slice(starts[leader], starts[leader + 1])
            gain = np.maximum(fits[own] - explained[rows[own]], 0).sum(dtype=np.float64)
            if gain < gains[leader] - 1e-9:
                gains[leader] = gain
                continue
            is_free[leader] = False
            if gain == 0:
                continue
            likeness = np.einsum(
                "ij,j", centres, centres[leader]
            )  # not BLAS, whose threads cost more than this
            touches = (ends == ends[leader, 0]).any(axis=1) | (ends == ends[leader, 1]).any(axis=1)
            fuses = is_free & (likeness >= np.where(touches, alike_if_touching, alike))
            # Two fires or two strikes read alike, but share neither names nor documents.
            is_own = np.zeros(len(counted), bool)
            is_own[rows[own]] = True
            for seed in np.flatnonzero(fuses & ~touches):
                fuses[seed] = is_own[rows[starts[seed] : starts[seed + 1]]].any()
            members = np.concatenate([[leader], np.flatnonzero(fuses)])
            is_free[members] = False
            entries = ranges(starts[members], starts[members + 1])
            np.maximum.at(explained, rows[entries], fits[entries])
            told.append(centres[leader])
            ranked = scores[members] * likeness[members] ** 4
            yield Story(
                seeds[members],
                ranked,
                float(gain),
                centres[leader],
                coherence[leader] / 2,
                REACH[nodes.kind] * max(coherence[leader], typical),
            )


def _candidates(nodes: Nodes, counted: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of seeds and their scores, best first. "Fox" with "Fox News" is one thing, and no seed."""
    scores = seed_scores(nodes, counted)
    while len(seeds := best(scores, CANDIDATES)):
        one, other = (
            pl.lit(" " + nodes.labels.gather(end) + " ").str.to_lowercase()
            for end in nodes.pairs["ends"][seeds].T
        )
        nested = pl.select(one.str.contains(other, literal=True) | other.str.contains(one, literal=True))
        if len(kept := seeds[~nested.to_series().to_numpy()]):
            yield kept, scores[kept]
        scores[seeds] = 0


def _typical(rows: np.ndarray, cosines: np.ndarray) -> float:
    """The median over documents of the cosine with their closest seed."""
    closest = np.full(rows.max() + 1, -1, np.float32)
    np.maximum.at(closest, rows, cosines)
    return float(np.clip(np.median(closest[closest >= 0]), 1e-3, PLAINLY_ALIKE))
