"""Breadth-first search cut at gamma hops: which matches are near each other, and through which documents.

A graph is a symmetric CSR matrix without a diagonal. A family of node sets has a CSR row per set.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from explorer.arrays import owners
from explorer.methods.communities.matrices import csr_parts, incidence

SEARCH_STEPS = 100_000_000  # links that the searches of one query may follow between them
_ONE = np.uint64(1)

Scratch = tuple[np.ndarray, np.ndarray, np.ndarray]  # a search's queue, and each node's depth and mass


@dataclass(frozen=True)
class Reach:
    """What the search from each match found. Matches are numbered by their place in `matches`."""

    graph: csr_array
    matches: np.ndarray
    gamma: int
    steps: int  # links that one search may follow
    near: np.ndarray  # bit j of row i: matches i and j are within gamma hops
    starts: np.ndarray  # match i found others[starts[i]:starts[i + 1]]
    others: np.ndarray
    hops: np.ndarray
    closeness: np.ndarray  # the short paths between the two, each counting less for every busy node on it
    cut_short: int  # searches that ran out of steps

    @cached_property
    def origins(self) -> np.ndarray:
        """The match that found each of `others`."""
        return owners(self.starts)


def search(graph: csr_array, matches: np.ndarray, gamma: int, *, keep: int | None = None) -> Reach:
    """Search from each of the ascending nodes `matches`, listing all the others that it finds.

    With `keep`, a search lists only that many, the closest, and ends with the hop at which it has them.
    """
    steps = SEARCH_STEPS // max(len(matches), 1)
    matches, count, keep = matches.astype(np.int32), len(matches), keep or len(matches)
    place = np.full(graph.shape[0], -1, np.int32)
    place[matches] = np.arange(count)
    near, starts = np.zeros((count, (count + 63) // 64), np.uint64), np.zeros(count + 1, np.int64)
    # Room that is never written takes no memory.
    others, hops, closeness = (np.empty(count * keep, kind) for kind in (np.int32, np.int8, np.float32))
    found = near, starts, others, hops, closeness
    cut_short = _search(*csr_parts(graph), matches, place, gamma, steps, keep, _scratch(graph), *found)
    end = starts[-1]
    return Reach(
        graph, matches, gamma, steps, near, starts, others[:end], hops[:end], closeness[:end], cut_short
    )


def with_paths(reach: Reach, groups: csr_array) -> csr_array:
    """Each group of pairwise near matches, with every node on a shortest path between two of them.

    Groups go 64 at a time, a bit each, so one walk back along a member's search serves all of them.
    """
    size, members, scratch = reach.graph.shape[0], reach.matches[groups.indices], _scratch(reach.graph)
    bits, touched = _ONE << (owners(groups.indptr) % 64).astype(np.uint64), np.empty(size, np.int32)
    graph, (member_of, leads_to, held) = csr_parts(reach.graph), np.zeros((3, size), np.uint64)
    pairs = [np.empty((2, 0), np.int32)]
    for base in range(0, groups.shape[0], 64):
        own = slice(groups.indptr[base], groups.indptr[min(base + 64, groups.shape[0])])
        np.bitwise_or.at(member_of, members[own], bits[own])
        sources = np.unique(members[own])
        touched[: len(sources)], held[sources] = sources, member_of[sources]
        count = _paths(
            *graph, len(sources), reach.gamma, reach.steps, scratch, touched, member_of, leads_to, held
        )
        nodes = touched[:count]
        places = np.flatnonzero(
            np.unpackbits(held[nodes].astype("<u8").view(np.uint8), bitorder="little").view(bool)
        )
        pairs.append(np.array([base + (places & 63), nodes[places >> 6]], np.int32))
        held[nodes] = member_of[nodes] = 0
    rows, columns = np.hstack(pairs)
    return incidence(rows, columns, (groups.shape[0], size))


def _scratch(graph: csr_array) -> Scratch:
    size = graph.shape[0]
    return np.empty(size, np.int32), np.full(size, -1, np.int8), np.empty(size, np.float32)


@njit(cache=True, nogil=True)
def _spread(
    starts: np.ndarray,
    ends: np.ndarray,
    source: int,
    gamma: int,
    steps: int,
    scratch: Scratch,
    place: np.ndarray,
    enough: int,
) -> tuple[int, bool]:
    """Fill `queue` with the nodes around `source`, nearest first. The caller resets `depth` to -1.

    With `enough` above 0, no further hop is begun once that many other nodes with a `place` are found.
    """
    queue, depth, mass = scratch
    queue[0], depth[source], mass[source] = source, 0, 1.0
    head, tail, cut = 0, 1, False
    counted, found = 1, 0
    while head < tail and depth[queue[head]] < gamma:
        if enough and head == counted:
            for node in queue[counted:tail]:
                found += place[node] >= 0
            counted = tail
            if found >= enough:
                break
        node = queue[head]
        head += 1
        degree = starts[node + 1] - starts[node]
        if node != source and degree > steps:
            cut = True
            continue
        steps -= degree
        share = 1.0 if node == source else mass[node] / (degree + 1)
        level = depth[node] + 1
        for edge in range(starts[node], starts[node + 1]):
            other = ends[edge]
            if depth[other] < 0:
                depth[other], mass[other], queue[tail] = level, 0.0, other
                tail += 1
            if depth[other] == level:
                mass[other] += share
    return tail, cut


@njit(cache=True, nogil=True)
def _search(
    starts: np.ndarray,
    ends: np.ndarray,
    matches: np.ndarray,
    place: np.ndarray,
    gamma: int,
    steps: int,
    keep: int,
    scratch: Scratch,
    near: np.ndarray,
    firsts: np.ndarray,
    others: np.ndarray,
    hops: np.ndarray,
    closeness: np.ndarray,
) -> int:
    queue, depth, mass = scratch
    cut_short = 0
    for match in range(len(matches)):
        tail, cut = _spread(starts, ends, matches[match], gamma, steps, scratch, place, keep)
        cut_short += cut
        first = last = firsts[match]
        room = first + min(tail, keep)
        weakest = first
        for node in queue[1:tail]:
            other = place[node]
            if other < 0:
                continue
            near[match, other >> 6] |= _ONE << np.uint64(other & 63)
            near[other, match >> 6] |= _ONE << np.uint64(match & 63)
            if last < room:
                slot = last
                last += 1
            elif mass[node] > closeness[weakest]:
                slot = weakest
            else:
                continue
            others[slot], hops[slot], closeness[slot] = other, depth[node], mass[node]
            if last == room:
                for slot in range(first, last):
                    if closeness[slot] < closeness[weakest]:
                        weakest = slot
        firsts[match + 1] = last
        for node in queue[:tail]:
            depth[node] = -1
    return cut_short


@njit(cache=True, nogil=True)
def _paths(
    starts: np.ndarray,
    ends: np.ndarray,
    sources: int,
    gamma: int,
    steps: int,
    scratch: Scratch,
    touched: np.ndarray,
    member_of: np.ndarray,
    leads_to: np.ndarray,
    held: np.ndarray,
) -> int:
    """Add the nodes between the first `sources` of `touched` to it, and count all. `held` gets their groups."""
    queue, depth = scratch[0], scratch[1]
    reached, unlimited = sources, 0 * sources  # a literal 0 would have `_spread` compiled again
    for source in touched[:sources]:
        tail, _ = _spread(starts, ends, source, gamma - 1, steps, scratch, touched, unlimited)
        # The last hop is the widest, and needs no search: it ends at the fellow members not yet met.
        for node in touched[:sources]:
            if member_of[node] & member_of[source] and depth[node] < 0:
                queue[tail], depth[node] = node, gamma
                tail += 1
        for position in range(tail - 1, 0, -1):
            node = queue[position]
            bits = (leads_to[node] | member_of[node]) & member_of[source]
            if not bits:
                continue
            if not held[node]:
                touched[reached] = node
                reached += 1
            held[node] |= bits
            if depth[node] > 1:
                for other in ends[starts[node] : starts[node + 1]]:
                    if depth[other] == depth[node] - 1:
                        leads_to[other] |= bits
        for node in queue[:tail]:
            depth[node], leads_to[node] = -1, 0
    return reached
