"""Where names stand: the evidence for linking them."""

from functools import cache

import numpy as np

from explorer.arrays import ranges
from explorer.corpus.weighting import rarity

COMPANY_DOCUMENTS = 40  # read per name to learn its company


class Stands:
    """Which documents each name stands in."""

    def __init__(self, documents: np.ndarray, names: np.ndarray, size: int, draws: np.ndarray) -> None:
        from scipy.sparse import csr_array

        self._draws = draws
        shape = len(draws), size
        self._names = csr_array((np.ones(len(names), bool), (documents, names)), shape)
        self._documents = self._names.T.tocsr()
        self.counts = np.diff(self._documents.indptr)
        self._rarity = rarity(self.counts, len(draws))
        self._company = cache(self._find_company)

    def documents(self, name: int) -> np.ndarray:
        return self._documents.indices[self._documents.indptr[name] : self._documents.indptr[name + 1]]

    def together(self, one: int, other: int) -> int:
        few, many = sorted((self.documents(one), self.documents(other)), key=len)
        return int(np.count_nonzero(many.take(many.searchsorted(few), mode="clip") == few))

    @property
    def names_per_document(self) -> float:
        return self._names.nnz / max(1, self._names.shape[0])

    def shared(self, one: int, other: int) -> float:
        """The share of the rarer name's documents that hold the other too."""
        return self.together(one, other) / max(1, min(self.counts[one], self.counts[other]))

    def jaccard(self, one: int, other: int) -> float:
        both = self.together(one, other)
        return both / max(1, self.counts[one] + self.counts[other] - both)

    def alike(self, one: int, other: int, least: float) -> bool:
        """Whether two names keep the same company, to a cosine of `least`."""
        (names, weights), (other_names, other_weights) = self._company(one), self._company(other)
        _, here, there = np.intersect1d(names, other_names, assume_unique=True, return_indices=True)
        return weights[here] @ other_weights[there] >= least

    def _find_company(self, name: int) -> tuple[np.ndarray, np.ndarray]:
        documents, starts = self.documents(name), self._names.indptr
        if len(documents) > COMPANY_DOCUMENTS:
            documents = documents[
                np.argpartition(self._draws[documents], COMPANY_DOCUMENTS)[:COMPANY_DOCUMENTS]
            ]
        names, counts = np.unique(
            self._names.indices[ranges(starts[documents], starts[documents + 1])], return_counts=True
        )
        weights = counts * self._rarity[names] * (names != name) * (self.counts[names] > 1)
        return names, weights / (np.linalg.norm(weights) or 1)
