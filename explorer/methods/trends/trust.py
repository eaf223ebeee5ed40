"""Trust in pairs of an author and a phrase: how it is earned, spread, spent on predictions and lost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from explorer.arrays import find, row_cells
from explorer.methods.trends.memory import KEY, Diary, Tally

DECAY = 0.99
SPILL = 0.2
PENALTY = 0.5
BELIEF_TO_PREDICT = 1.25
MOST_PREDICTIONS = 20
_NEGLIGIBLE = 0.02


def pair(phrases: np.ndarray, authors: np.ndarray) -> np.ndarray:
    """One key for a once-hot phrase's number and an author's."""
    return (np.asarray(phrases, np.int64) << 32 | authors).astype(KEY)


def unpair(pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return (pairs >> 32).astype(np.int64), (pairs & 0xFFFFFFFF).astype(np.int64)


@dataclass(frozen=True)
class Links:
    """Which candidates each author used beside which once-hot phrase, in the newest cycle."""

    pairs: np.ndarray
    candidates: np.ndarray  # sorted keys
    used: csr_array  # pairs x candidates, 0 or 1

    def belief(self, trust: np.ndarray) -> np.ndarray:
        """The belief in each candidate, given the trust in each pair."""
        return self._by_candidate @ trust

    @cached_property
    def _by_candidate(self) -> csc_array:
        return self.used.T

    def contributions(self, trust: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, ...]:
        """The provenance of the chosen candidates' belief: candidate, pair and trust."""
        is_chosen = np.zeros(len(self.candidates), bool)
        is_chosen[chosen] = True
        cells = np.flatnonzero(is_chosen.take(self.used.indices))
        rows = np.searchsorted(self.used.indptr, cells, "right") - 1
        cells, rows = cells[trust[rows] > 0], rows[trust[rows] > 0]
        return self.used.indices[cells], self.pairs[rows], trust[rows]


class Ledger:
    """The trust in every pair, and the predictions on which it is staked.

    `mates` is always a matrix of phrases by phrases: how far the second is in the first one's domain.
    """

    KEPT = ("trust", "stakes")

    def __init__(self, *, spill: float = SPILL, penalty: float = PENALTY) -> None:
        self.spill, self.penalty = spill, penalty
        self.trust = Tally(_NEGLIGIBLE)
        self.stakes = Diary(candidate=KEY, pair=KEY, share=np.float32)

    def credit(self, pairs: np.ndarray, amounts: np.ndarray, mates: csr_array) -> None:
        """Change the trust in pairs, and by a smaller amount that in their authors' whole domains."""
        if self.spill and len(pairs):
            phrases, authors = unpair(pairs)
            which, cells = row_cells(mates.indptr, phrases)
            pairs = np.concatenate([pairs, pair(mates.indices[cells], authors[which])])
            amounts = np.concatenate([amounts, self.spill * mates.data[cells] * amounts[which]])
        self.trust.add(pairs, amounts)

    def settle(self, cycle: int, horizon: int, hot: np.ndarray, mates: csr_array) -> None:
        """Pay out the predictions that are now among the sorted keys `hot`; fine those that expired."""
        stakes = self.stakes.rows
        won = find(hot, stakes["candidate"]) >= 0
        closed = won | (stakes["cycle"] <= cycle - horizon)
        amounts = np.where(won, 1, -self.penalty) * stakes["share"]
        self.credit(stakes["pair"][closed & (amounts != 0)], amounts[closed & (amounts != 0)], mates)
        self.stakes.rows = stakes[~closed]

    def predict(self, cycle: int, links: Links) -> np.ndarray:
        """Stake trust on the most believed candidates. Returns the belief in each."""
        trust = self.trust[links.pairs]
        belief = links.belief(trust)
        is_open = find(np.unique(self.stakes.rows["candidate"]), links.candidates) >= 0
        believed = np.flatnonzero((belief >= BELIEF_TO_PREDICT) & ~is_open)
        predicted = believed[np.argsort(-belief[believed], kind="stable")[:MOST_PREDICTIONS]]
        candidates, pairs, amounts = links.contributions(trust, predicted)
        self.stakes.write(
            cycle, candidate=links.candidates[candidates], pair=pairs, share=amounts / belief[candidates]
        )
        return belief
