"""The two containers that hold all that is remembered from one cycle to the next."""

from bisect import bisect_left, bisect_right

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from explorer.arrays import find

KEY = np.uint64


class Tally:
    """Amounts by key that fade, never fall below zero, and are forgotten once they are negligible."""

    KEPT = ("keys", "amounts")

    def __init__(self, negligible: float = 0.0) -> None:
        self.negligible = negligible
        self.keys = np.empty(0, KEY)
        self.amounts = np.empty(0, np.float32)

    def fade(self, factor: float) -> None:
        self.amounts *= factor

    def add(self, keys: np.ndarray, amounts: ArrayLike) -> None:
        if len(keys):
            distinct, which = np.unique(keys, return_inverse=True)
            sums = np.bincount(which, np.broadcast_to(amounts, keys.shape))
            keys = np.empty(len(self.keys) + len(distinct), KEY)
            merged = np.empty(len(keys), np.float32)
            size = _merge(self.keys, self.amounts, distinct, sums, self.negligible, keys, merged)
            self.keys, self.amounts = keys[:size], merged[:size]

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        return look_up(self.keys, self.amounts, keys)


class Diary:
    """Rows of fixed columns, filed under the cycle in which they were written. What is read is a view."""

    KEPT = ("rows",)

    def __init__(self, **columns: object) -> None:
        self.rows = np.empty(0, [("cycle", np.int32), *columns.items()])

    @property
    def rows(self) -> np.ndarray:
        return self._store[self._starts[0] : self._starts[-1]]

    @rows.setter
    def rows(self, rows: np.ndarray) -> None:
        cycles = rows["cycle"]
        firsts = np.flatnonzero(np.append(True, cycles[1:] != cycles[:-1])[: len(rows)])
        self._store, self._starts = rows, [*firsts.tolist(), len(rows)]
        self.cycles: list[int] = cycles[firsts].tolist()

    def write(self, cycle: int, **columns: ArrayLike) -> None:
        """File a new cycle's rows. The first column gives their number; the others may be single values."""
        size = np.shape(next(iter(columns.values())))[0]
        if not size:
            return
        if self._starts[-1] + size > len(self._store):
            kept = self.rows.view(np.uint8)
            self._starts = [start - self._starts[0] for start in self._starts]
            self._store = np.zeros(2 * (self._starts[-1] + size), self._store.dtype)
            self._store.view(np.uint8)[: len(kept)] = kept
        for name, values in {"cycle": cycle, **columns}.items():
            self._store[name][self._starts[-1] : self._starts[-1] + size] = values
        self.cycles.append(cycle)
        self._starts.append(self._starts[-1] + size)

    def __getitem__(self, cycle: int) -> np.ndarray:
        return self.between(cycle, cycle)

    def between(self, first: int, last: int) -> np.ndarray:
        start, end = bisect_left(self.cycles, first), bisect_right(self.cycles, last)
        return self._store[self._starts[start] : self._starts[end]]

    def until(self, last: int) -> np.ndarray:
        return self._store[self._starts[0] : self._starts[bisect_right(self.cycles, last)]]

    def forget_before(self, first: int) -> None:
        self._forget(bisect_left(self.cycles, first))

    def keep_newest(self, rows: int) -> None:
        """Forget the oldest cycles, while the others hold at least this many rows."""
        self._forget(max(bisect_right(self._starts, self._starts[-1] - rows) - 1, 0))

    def _forget(self, cycles: int) -> None:
        del self.cycles[:cycles], self._starts[:cycles]


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, missing: float = 0) -> np.ndarray:
    places = find(keys, wanted)
    found = np.full(len(wanted), missing, values.dtype)
    found[places >= 0] = values[places[places >= 0]]
    return found


@njit(cache=True, nogil=True)
def _merge(
    keys: np.ndarray,
    amounts: np.ndarray,
    new_keys: np.ndarray,
    changes: np.ndarray,
    negligible: float,
    merged: np.ndarray,
    sums: np.ndarray,
) -> int:
    old = new = size = 0
    while old < len(keys) or new < len(new_keys):
        take_old = old < len(keys) and (new == len(new_keys) or keys[old] <= new_keys[new])
        merged[size] = keys[old] if take_old else new_keys[new]
        sums[size] = amounts[old] if take_old else 0
        old += take_old
        if new < len(new_keys) and new_keys[new] == merged[size]:
            sums[size] += changes[new]
            new += 1
        size += sums[size] > negligible
    return size
