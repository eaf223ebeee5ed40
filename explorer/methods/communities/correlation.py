"""Correlated networks: groups of components in which every two overlap enough, neighbours included."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from explorer.methods.communities.matrices import csr_parts, incidence

MEASURES = ("jaccard", "equation1")
HUB_DEGREE = 100  # a busier node adds no neighbours, or everything around it would look alike
EXACT_PAIRS = 50_000_000  # with more (pair, shared node) meetings than this, shingles propose the pairs
SHINGLE_HASHES = 192
SHINGLE_MISS = 0.01  # the chance of missing a pair that only just reaches the ratio


class _Packed(NamedTuple):
    """Components as blocks of 64 nodes, so that large ones are compared 64 nodes at a time."""

    starts: np.ndarray
    blocks: np.ndarray
    bits: np.ndarray  # per block: the component with its neighbours, and the component alone
    sizes: np.ndarray  # per component: how many nodes each of those has
    block_count: int


def surroundings(graph: csr_array, nodes: csr_array) -> csr_array:
    """Twice the weights of equation 2: 2 on a component's own nodes and 1 on their neighbours."""
    lending = nodes.copy()
    lending.data[np.diff(graph.indptr)[nodes.indices] > HUB_DEGREE] = 0
    lending.eliminate_zeros()
    around = lending @ graph + nodes
    around.data[:] = 1
    weights = around + nodes
    weights.sort_indices()
    return csr_array((weights.data.astype(np.int8), weights.indices, weights.indptr), weights.shape)


def networks(weights: csr_array, ratio: float, *, measure: str = "jaccard") -> np.ndarray:
    """The network of each component.

    In row order, a component joins the network with all of whose members it is correlated (the one with the
    highest minimum, then the earliest), or starts one. Shingles only propose: every pair is checked exactly.
    """
    if not weights.shape[0]:
        return np.empty(0, np.int64)
    meetings = np.square(np.bincount(weights.indices).astype(float)).sum()
    banding = _banding(ratio) if meetings > EXACT_PAIRS else None
    keys = shingles(weights, ratio) if banding else weights
    return _join(_packed(weights), *csr_parts(keys), keys.shape[1], float(ratio), measure == "jaccard")


def shingles(weights: csr_array, ratio: float) -> csr_array:
    """Fingerprints, as a row of keys per component: two that reach `ratio` almost surely share a key.

    A node of weight 2 stands for two tokens and a neighbour for one, so the chance that a min-hash agrees is
    the weighted Jaccard, which is never below equation 1. A key is a band of min-hashes.
    """
    bands, width = _banding(ratio) or (SHINGLE_HASHES, 1)
    random = np.random.default_rng(0)
    tokens = random.integers(2**32, size=(weights.shape[1], 2), dtype=np.uint32)
    factors = random.integers(2**32, size=bands * width, dtype=np.uint32) | np.uint32(1)
    hashes = _min_hashes(*csr_parts(weights), weights.data, tokens, factors).reshape(-1, bands, width)
    mixed = (hashes * random.integers(2**63, size=(bands, width), dtype=np.uint64)).sum(axis=2)
    distinct, keys = np.unique(mixed.ravel(), return_inverse=True)
    return incidence(np.repeat(np.arange(len(mixed)), bands), keys, (len(mixed), len(distinct)))


def _packed(weights: csr_array) -> _Packed:
    rows, nodes = weights.tocoo().coords
    opens = np.flatnonzero(np.diff(rows, prepend=-1) | np.diff(nodes // 64, prepend=-1))
    outer = np.uint64(1) << (nodes % 64).astype(np.uint64)
    bits = np.column_stack(
        [np.bitwise_or.reduceat(part, opens) for part in (outer, outer * (weights.data == 2))]
    )
    starts = np.searchsorted(opens, weights.indptr)
    sizes = np.add.reduceat(np.bitwise_count(bits), starts[:-1], dtype=np.int64)
    return _Packed(starts, nodes[opens].astype(np.int64) // 64, bits, sizes, weights.shape[1] // 64 + 1)


def _banding(ratio: float) -> tuple[int, int] | None:
    """How many bands of what width: the widest that miss few enough pairs. None if the ratio is too low."""
    for width in (4, 3, 2, 1):
        agreeing = min(ratio, 0.99) ** width
        bands = math.log(SHINGLE_MISS) / math.log1p(-agreeing) if agreeing else math.inf
        if bands <= SHINGLE_HASHES // width:
            return math.ceil(bands), width
    return None


@njit(cache=True, nogil=True)
def _min_hashes(
    starts: np.ndarray, nodes: np.ndarray, weights: np.ndarray, tokens: np.ndarray, factors: np.ndarray
) -> np.ndarray:
    hashes = np.full((len(starts) - 1, len(factors)), 2**32 - 1, np.uint32)
    for component in range(len(hashes)):
        least = hashes[component]
        for entry in range(starts[component], starts[component + 1]):
            for token in tokens[nodes[entry], : weights[entry]]:
                for k in range(len(factors)):
                    least[k] = min(least[k], np.uint32(token * factors[k]))
    return hashes


@njit(cache=True, nogil=True)
def _count(bits: np.uint64) -> int:
    count = 0
    while bits:  # the compiler turns this loop into one instruction
        bits &= bits - np.uint64(1)
        count += 1
    return count


@njit(cache=True, nogil=True)
def _correlation(packed: _Packed, own: np.ndarray, first: int, second: int, jaccard: bool) -> float:
    """`own` is the first component's bits, written out for every block."""
    outer = inner = mixed = 0
    for entry in range(packed.starts[second], packed.starts[second + 1]):
        block, around, inside = packed.blocks[entry], packed.bits[entry, 0], packed.bits[entry, 1]
        outer += _count(own[block, 0] & around)
        inner += _count(own[block, 1] & inside)
        mixed += _count(own[block, 0] & inside) + _count(own[block, 1] & around)
    either = packed.sizes[first, 0] + packed.sizes[second, 0] - outer
    if jaccard:
        return (outer + inner) / (either + packed.sizes[first, 1] + packed.sizes[second, 1] - inner)
    return (outer + mixed + inner) / (4 * either)


@njit(cache=True, nogil=True)
def _join(
    packed: _Packed, key_starts: np.ndarray, keys: np.ndarray, key_count: int, ratio: float, jaccard: bool
) -> np.ndarray:
    """A joiner must be correlated with a network's founder, so only founders are listed under their keys."""
    count = len(packed.sizes)
    network_of, next_member = np.empty(count, np.int64), np.full(count, -1, np.int64)
    founders, asked = np.empty(count, np.int64), np.full(count, -1, np.int64)
    latest, earlier, owner = np.full(key_count, -1, np.int64), np.empty_like(keys), np.empty_like(keys)
    own, founded = np.zeros((packed.block_count, 2), np.uint64), 0
    for component in range(count):
        for entry in range(packed.starts[component], packed.starts[component + 1]):
            for layer in range(2):
                own[packed.blocks[entry], layer] = packed.bits[entry, layer]
        best, bar = founded, max(ratio, 1e-12)
        for key in keys[key_starts[component] : key_starts[component + 1]]:
            listing = latest[key]
            while listing >= 0:
                network, listing = owner[listing], earlier[listing]
                if asked[network] == component:
                    continue
                asked[network] = component
                member, least = founders[network], 1.0
                while member >= 0 and least >= bar:
                    least = min(least, _correlation(packed, own, component, member, jaccard))
                    member = next_member[member]
                if least > bar or (least == bar and network < best):
                    best, bar = int(network), least
        network_of[component] = best
        if best == founded:
            founders[best] = component
            founded += 1
            for entry in range(key_starts[component], key_starts[component + 1]):
                owner[entry], earlier[entry], latest[keys[entry]] = best, latest[keys[entry]], entry
        else:
            next_member[component], next_member[founders[best]] = next_member[founders[best]], component
        for block in packed.blocks[packed.starts[component] : packed.starts[component + 1]]:
            own[block, 0] = own[block, 1] = 0
    return network_of
