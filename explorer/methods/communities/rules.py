"""From a graph and its matches to groups of documents, by the paper's rules or by Explorer's."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from explorer.errors import InputError
from explorer.methods.communities.components import components, nearest_first
from explorer.methods.communities.correlation import networks, surroundings
from explorer.methods.communities.folding import fold, membership
from explorer.methods.communities.matrices import highest, incidence, strongest
from explorer.methods.communities.reach import Reach, search, with_paths
from explorer.methods.communities.vectors import LEAST_LIKENESS, cosines
from explorer.progress import report

CANDIDATES = 40  # the closest matches whose text is compared with a match's own
TIES = 10  # of which it keeps the strongest
TIE_CAP = 0.85  # the quantile beyond which a tie counts for no more
PAPER_WORK = 5_000_000_000  # steps, roughly ten seconds


@dataclass(frozen=True)
class Groups:
    """A row per community and a column per document."""

    matches: csr_array
    nodes: csr_array  # matches and connectors
    cut_short: int


def paper_groups(
    graph: csr_array, matches: np.ndarray, holds: np.ndarray, *, gamma: int, ratio: float, measure: str
) -> Groups:
    """Maximal components with all their shortest paths, grouped into correlated networks."""
    _refuse_beyond(100 * len(matches) ** 2)
    reach = search(graph, matches, gamma)
    matched = components(reach, holds, *nearest_first(reach))
    report("Finding shortest paths")
    searches = min(matched.nnz, len(matches) * (matched.shape[0] // 64 + 1))
    _refuse_beyond(searches * min(reach.steps, graph.nnz * len(reach.others) / max(len(matches), 1) ** 2))
    nodes = with_paths(reach, matched)
    report("Grouping correlated components")
    joined = membership(networks(surroundings(graph, nodes), ratio, measure=measure))
    members = _as_documents(joined @ matched, reach)
    return Groups(members, (joined @ nodes).sign(), reach.cut_short)


def explorer_groups(
    graph: csr_array,
    matches: np.ndarray,
    holds: np.ndarray,
    vectors: csr_array,
    *,
    gamma: int,
    ratio: float,
    measure: str,
) -> Groups:
    """Components of each match's strongest ties, correlated over those ties, with near-copies folded.

    `vectors` has a unit-length row of words per match. Each match ends in one community at most.
    """
    reach = search(graph, matches, gamma, keep=CANDIDATES)
    likeness = np.maximum(cosines(vectors, reach.origins, reach.others), LEAST_LIKENESS)
    strength = np.sqrt(reach.closeness) * likeness**2
    starts, chosen = strongest(reach.starts, strength, TIES)
    matched = components(reach, holds, starts, reach.others[chosen])
    covered = np.bincount(matched.indices, minlength=len(matches)) > 0
    chosen = chosen[covered[reach.origins[chosen]] & covered[reach.others[chosen]]]
    ends = reach.origins[chosen], reach.others[chosen]
    # A paper and its sequel are tied so strongly that they would stay a community of their own.
    strength = np.minimum(strength[chosen], np.quantile(strength[chosen], TIE_CAP) if len(chosen) else 0)
    ties = csr_array((strength, ends), shape=(len(matches),) * 2)
    ties = ties + ties.T
    report("Grouping correlated components")
    joined = membership(networks(surroundings(ties.sign(), matched), ratio, measure=measure))
    labels = fold(ties, joined @ matched, resolution=_resolution(ratio))
    members = membership(labels)
    members = members[np.flatnonzero((members @ holds.astype(np.float32)).all(axis=1))]
    documents = _as_documents(members, reach)
    nodes = (documents + _connectors(reach, members, ends, reach.hops[chosen] + 1 / (2 + strength))).sign()
    return Groups(documents, nodes, reach.cut_short)


def _resolution(ratio: float) -> float:
    """1 at the default ratio. 0 folds all that is tied, and towards 1 less and less is folded."""
    return (4 * ratio) ** 2


def _connectors(
    reach: Reach, members: csr_array, ends: tuple[np.ndarray, np.ndarray], length: np.ndarray
) -> csr_array:
    """The shortest paths of just those ties that a community needs to hang together."""
    size = len(reach.matches)
    home = np.full(size, -1)
    home[members.indices] = members.tocoo().row
    lengths = csr_array((length, ends), shape=(size, size))
    # Direct links come free, whether or not they are among the strongest ties.
    direct = reach.graph[reach.matches][:, reach.matches]
    links = (lengths - lengths * direct + direct).tocoo()
    inside = (home[links.row] == home[links.col]) & (home[links.row] >= 0)
    tree = minimum_spanning_tree(
        csr_array((links.data[inside], (links.row[inside], links.col[inside])), shape=links.shape)
    ).tocoo()
    connectors = csr_array((members.shape[0], reach.graph.shape[0]), dtype=np.float32)
    for hops in range(2, reach.gamma + 1):
        first, second = (end[np.floor(tree.data) == hops] for end in tree.coords)
        numbers = np.arange(len(first))
        pairs = incidence(np.tile(numbers, 2), np.concatenate([first, second]), (len(first), size))
        homes = incidence(home[first], numbers, (members.shape[0], len(first)))
        paths = with_paths(replace(reach, gamma=hops), pairs)
        if hops == 2 and len(first):
            paths = _best_bridges(
                reach, paths - _as_documents(pairs, reach), _as_documents(members, reach), home[first]
            )
        connectors += homes @ paths
    return connectors


def _best_bridges(reach: Reach, bridges: csr_array, members: csr_array, homes: np.ndarray) -> csr_array:
    """Of the documents that each join a pair alone, the one whose links go most to the pair's community."""
    pair, node = bridges.nonzero()
    inside = (members @ reach.graph).sorted_indices()[homes[pair], node]
    devotion = csr_array((inside**2 / np.diff(reach.graph.indptr)[node], (pair, node)), shape=bridges.shape)
    return incidence(np.arange(len(homes)), highest(devotion), bridges.shape)


def _as_documents(groups: csr_array, reach: Reach) -> csr_array:
    rows, columns = groups.nonzero()
    return incidence(rows, reach.matches[columns], (groups.shape[0], reach.graph.shape[0]))


def _refuse_beyond(work: float) -> None:
    if work > PAPER_WORK:
        raise InputError(
            "This query is too broad for the paper's rules, which would take minutes. "
            "Use Explorer's rules, a narrower query or fewer hops."
        )
