"""The two containers that hold all that is remembered from one cycle to the next."""

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from explorer.arrays import ranges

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
            self.keys, self.amounts = _merge(self.keys, self.amounts, distinct, sums, self.negligible)

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        return look_up(self.keys, self.amounts, keys)


class Diary:
    """Rows of fixed columns, filed under the cycle in which they were written."""

    KEPT = ("rows",)

    def __init__(self, **columns: object) -> None:
        self.dtype = np.dtype([("cycle", np.int32), *columns.items()])
        self.pages: dict[int, np.ndarray] = {}

    def write(self, cycle: int, **columns: ArrayLike) -> None:
        """File the cycle's rows. The first column gives their number; the others may be single values."""
        rows = np.zeros(np.shape(next(iter(columns.values())))[0], self.dtype)
        if not len(rows):
            return
        rows["cycle"] = cycle
        for name, values in columns.items():
            rows[name] = values
        self.pages[cycle] = rows

    def __getitem__(self, cycle: int) -> np.ndarray:
        return self.pages.get(cycle, np.empty(0, self.dtype))

    def between(self, first: int, last: int) -> np.ndarray:
        return self._joined([rows for cycle, rows in self.pages.items() if first <= cycle <= last])

    def forget_before(self, first: int) -> None:
        self.pages = {cycle: rows for cycle, rows in self.pages.items() if cycle >= first}

    def keep_newest(self, rows: int) -> None:
        """Forget the oldest cycles, while the others hold at least this many rows."""
        spare = sum(map(len, self.pages.values())) - rows
        while self.pages and (spare := spare - len(self.pages[min(self.pages)])) >= 0:
            del self.pages[min(self.pages)]

    @property
    def rows(self) -> np.ndarray:
        return self._joined(list(self.pages.values()))

    @rows.setter
    def rows(self, rows: np.ndarray) -> None:
        pages = np.split(rows, np.flatnonzero(np.diff(rows["cycle"])) + 1)
        self.pages = {int(page["cycle"][0]): page for page in pages if len(page)}

    def _joined(self, pages: list[np.ndarray]) -> np.ndarray:
        # As bytes, since NumPy joins records field by field, which is several times slower.
        return np.concatenate([np.empty(0, np.uint8), *(page.view(np.uint8) for page in pages)]).view(
            self.dtype
        )


def row_cells(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells of some rows of a sparse matrix, and for each cell a position in `rows`."""
    firsts, ends = starts[rows], starts[rows + 1]
    return np.repeat(np.arange(len(rows)), ends - firsts), ranges(firsts, ends)


def find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The position of each wanted key in the sorted `keys`, or -1."""
    if not len(keys):
        return np.full(len(wanted), -1)
    places = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, missing: float = 0) -> np.ndarray:
    places = find(keys, wanted)
    found = np.full(len(wanted), missing, values.dtype)
    found[places >= 0] = values[places[places >= 0]]
    return found


@njit(cache=True, nogil=True)
def _merge(
    keys: np.ndarray, amounts: np.ndarray, new_keys: np.ndarray, changes: np.ndarray, negligible: float
) -> tuple[np.ndarray, np.ndarray]:
    merged = np.empty(len(keys) + len(new_keys), np.uint64)
    sums = np.empty(len(merged), np.float32)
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
    return merged[:size], sums[:size]
