"""Seeds, and their fusion into stories.

A seed is a pair of nodes that are prominent in the same documents, ranked by coverage × √documents. The seed that
best explains documents which no earlier story explains leads the next story, and takes in the seeds whose documents
read like its own. A pair of hubs, such as a president and his country, stands in documents about everything: it
explains none of them well, so it neither leads nor swallows the stories that they take part in.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit

from explorer.arrays import best, offsets, ranges
from explorer.methods.topics.nodes import Nodes, profiles

CANDIDATES = 1_000  # seeds considered at a time
WIDTH = 1_024  # terms are hashed into this many dimensions
ALIKE = 0.6  # cosine of two seeds' mean profiles from which they tell one story


@dataclass(frozen=True)
class Story:
    seeds: np.ndarray  # pairs, leader first
    seed_scores: np.ndarray
    score: float


def seed_scores(nodes: Nodes, counted: np.ndarray) -> np.ndarray:
    """Each pair's score among the counted documents; 0 unless it meets in two of them."""
    pairs = nodes.pairs
    if not len(pairs["ends"]):
        return np.zeros(0)
    chosen = counted[pairs["rows"]]
    both = np.add.reduceat(chosen, pairs["starts"][:-1], dtype=np.int64)
    met = np.add.reduceat(chosen & pairs["meets"], pairs["starts"][:-1], dtype=np.int64)
    spread = np.bincount(pairs["prominent"][counted[pairs["prominent_rows"]]], minlength=len(nodes.labels))
    either = spread[pairs["ends"][:, 0]] + spread[pairs["ends"][:, 1]] - both
    return (met > 1) * met / np.maximum(either, 1) * np.sqrt(met)


def seed_rows(nodes: Nodes, seeds: np.ndarray, counted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The counted documents in which each seed meets, one seed after the other, and where each seed's start."""
    starts, ends = nodes.pairs["starts"][seeds], nodes.pairs["starts"][seeds + 1]
    entries = ranges(starts, ends)
    rows = nodes.pairs["rows"][entries]
    kept = counted[rows] & nodes.pairs["meets"][entries]
    return rows[kept], offsets(kept)[offsets(ends - starts)]


def stories(nodes: Nodes, counted: np.ndarray, *, merge: bool) -> Iterator[Story]:
    """The stories of the counted documents, strongest first. Asking for more never changes the earlier ones."""
    scores, alike = seed_scores(nodes, counted), ALIKE if merge else np.inf
    explained = np.zeros(nodes.index.size, np.float32)
    told = np.zeros((0, WIDTH), np.float32)
    while len(seeds := best(scores, CANDIDATES)):
        rows, starts = seed_rows(nodes, seeds, counted)
        centres, fits = _centres(rows, starts, *profiles(nodes.index))
        is_free = (centres @ told.T).max(axis=1, initial=0) < alike
        # Gains only fall, so one that is still the highest when measured again is the best.
        gains = np.add.reduceat(fits, starts[:-1], dtype=np.float64) + 1e-9
        while is_free.any():
            leader = int(np.argmax(np.where(is_free, gains, -1)))
            own = slice(starts[leader], starts[leader + 1])
            gain = np.maximum(fits[own] - explained[rows[own]], 0).sum(dtype=np.float64)
            if gain < gains[leader]:
                gains[leader] = gain
                continue
            is_free[leader] = False
            likeness = centres @ centres[leader]
            members = np.flatnonzero(is_free & (likeness >= alike))
            is_free[members] = False
            members = np.concatenate([[leader], members])
            entries = ranges(starts[members], starts[members + 1])
            np.maximum.at(explained, rows[entries], fits[entries])
            told = np.vstack([told, centres[leader]])
            if gain > 0 or len(told) == 1:
                yield Story(seeds[members], scores[seeds[members]] * likeness[members] ** 2, float(gain))
        scores[seeds] = 0


@njit(cache=True, nogil=True)
def _centres(rows: np.ndarray, starts: np.ndarray, terms: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each seed's mean profile at unit length, and each of its documents' squared cosine with the others' mean."""
    centres, fits = np.zeros((len(starts) - 1, WIDTH), np.float32), np.zeros(len(rows), np.float32)
    for seed in range(len(centres)):
        centre = centres[seed]
        for at in range(starts[seed], starts[seed + 1]):
            for place in range(terms.shape[1]):
                spot = terms[rows[at], place] * 2654435761 >> 13
                centre[spot >> 1 & WIDTH - 1] += weights[rows[at], place] * (1 - 2 * (spot & 1))
        square = 1e-9
        for value in centre:
            square += value * value
        for at in range(starts[seed], starts[seed + 1]):
            product = 0.0
            for place in range(terms.shape[1]):
                spot = terms[rows[at], place] * 2654435761 >> 13
                product += centre[spot >> 1 & WIDTH - 1] * weights[rows[at], place] * (1 - 2 * (spot & 1))
            fits[at] = max(product - 1, 0) ** 2 / max(square - 2 * product + 1, 1)
        for cell in range(WIDTH):
            centre[cell] /= np.sqrt(square)
    return centres, fits
