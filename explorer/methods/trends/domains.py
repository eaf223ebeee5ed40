"""Domains of expertise: clusters of the hot phrases, by the posts that they share."""

import math

import numpy as np
from scipy.sparse import csc_array, csr_array

from explorer.arrays import row_cells
from explorer.methods.trends.memory import KEY, look_up

_ROUNDS = 10
_SAME_DOMAIN = 0.12
_SHARPNESS = 4  # of fuzzy memberships. Distances would blur them, since sparse vectors are all far apart


def cosines_of(posts: csc_array) -> np.ndarray:
    """Between the columns of a posts x phrases matrix."""
    shared = (posts.T @ posts).toarray().astype(np.float64)
    norms = np.sqrt(np.diag(shared))
    return shared / np.outer(norms, norms)


def memberships(cosines: np.ndarray, rule: str) -> np.ndarray:
    """How far each phrase belongs to each of ceil(sqrt(n / 2)) clusters."""
    size = len(cosines)
    if size < 3:
        return np.ones((size, 1))
    clusters = math.ceil(math.sqrt(size / 2))
    if rule == "hierarchical":
        from scipy.cluster.hierarchy import fcluster, linkage

        distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))[np.triu_indices(size, 1)]
        return np.eye(clusters)[fcluster(linkage(distances, "ward"), clusters, "maxclust") - 1]
    return _means(cosines, clusters, fuzzy=rule == "fuzzy")


def _means(cosines: np.ndarray, clusters: int, *, fuzzy: bool) -> np.ndarray:
    """Spherical k-means, or its fuzzy kin, on inner products alone. Seeds are central and far apart."""
    weight, nearest = cosines.sum(axis=1), np.zeros(len(cosines))
    members = np.zeros((len(cosines), clusters))
    for cluster in range(clusters):
        seed = np.argmax(weight * (1 - nearest) ** 8)
        members[seed, cluster] = 1
        nearest = np.maximum(nearest, cosines[seed])
    for _ in range(_ROUNDS):
        pull = members**2
        toward = cosines @ pull
        closeness = toward / np.sqrt(np.maximum((pull * toward).sum(axis=0), 1e-12))
        if fuzzy:
            members = closeness**_SHARPNESS
            members /= np.maximum(members.sum(axis=1, keepdims=True), 1e-30)
        else:
            members = np.eye(clusters)[closeness.round(9).argmax(axis=1)]
        members[closeness.max(axis=1) <= 0] = 0  # a phrase that shares no post has no mates
    return members


class Domains:
    """Numbers every phrase that was ever hot, and keeps its last cluster mates and its lasting domain."""

    KEPT = ("keys", "order", "homes", "mate_cells")

    def __init__(self) -> None:
        self.keys = np.empty(0, KEY)
        self.order = np.empty(0, np.int64)  # of the keys
        self.homes = np.empty(0, np.int32)  # a domain has the number of the phrase that founded it
        self.mates = csr_array((0, 0), dtype=np.float32)

    @property
    def mate_cells(self) -> np.ndarray:
        cells = self.mates.tocoo()
        return np.array([cells.row, cells.col, cells.data])

    @mate_cells.setter
    def mate_cells(self, cells: np.ndarray) -> None:
        self.mates = csr_array((cells[2], tuple(cells[:2].astype(int))), (len(self.keys),) * 2, np.float32)

    def numbers(self, keys: np.ndarray) -> np.ndarray:
        """The phrases' numbers; -1 for one that was never hot."""
        return look_up(self.keys[self.order], self.order, keys, -1)

    def forget_mates(self, but_of: np.ndarray) -> None:
        """Keep only the mates of these phrases, so that a cycle's work does not grow with history."""
        gone = np.setdiff1d(np.arange(len(self.keys)), but_of)
        self.mates.data[row_cells(self.mates.indptr, gone)[1]] = 0
        self.mates.eliminate_zeros()

    def update(self, hot: np.ndarray, posts: csc_array, rule: str) -> None:
        """Cluster the hot phrases, given as keys, strongest first, and as columns of `posts`."""
        if not len(hot):
            return
        numbers = self.numbers(hot)
        known = numbers >= 0
        numbers[~known] = len(self.keys) + np.arange((~known).sum())
        self.keys = np.concatenate([self.keys, hot[~known]])
        order = np.concatenate([self.order, numbers[~known]])
        self.order = order[np.argsort(self.keys[order], kind="stable")]  # quick on what is nearly sorted
        self.homes = np.concatenate([self.homes, numbers[~known]], dtype=np.int32)
        cosines = cosines_of(posts)
        members = memberships(cosines, rule)
        together = members @ members.T
        # Clusters last a cycle. A phrase moves to the lasting domain of its nearest senior in the cluster,
        # so a story that goes on or returns keeps its leaders.
        seniors = np.argsort(~known, kind="stable")
        ties = np.tril((cosines * together)[np.ix_(seniors, seniors)], -1)
        for junior in np.flatnonzero(ties.max(axis=1) >= _SAME_DOMAIN):
            self.homes[numbers[seniors[junior]]] = self.homes[numbers[seniors[ties[junior].argmax()]]]
        np.fill_diagonal(together, 0)
        first, second = np.nonzero(together >= 0.2)
        size = len(self.keys)
        self.mates.resize((size, size))
        self.mates.data[row_cells(self.mates.indptr, numbers)[1]] = 0
        self.mates = self.mates + csr_array(
            (together[first, second], (numbers[first], numbers[second])), (size, size), np.float32
        )
