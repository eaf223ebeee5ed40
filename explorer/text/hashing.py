"""Hashes that no library upgrade can change, so that they can be stored, and a quick way to number them."""

import numpy as np
import polars as pl
from numba import njit


def utf8(texts: pl.Series) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of the texts laid end to end, and where each starts."""
    # Arrow's older layout for strings is just that.
    array = texts.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
    _, starts, data = array.buffers()
    bounds = np.frombuffer(starts, np.int64)[array.offset : array.offset + len(array) + 1]
    joined = np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]]
    joined.flags.writeable = False  # always, or kernels would be compiled twice
    return joined, bounds - bounds[0]


def hash_texts(texts: pl.Series) -> np.ndarray:
    data, bounds = utf8(texts)
    return hash_spans(data, bounds[:-1].astype(np.int32), bounds[1:].astype(np.int32))


class FormNumbers:
    """Numbers spellings in order of first use, across shards."""

    def __init__(self, known: pl.Series) -> None:
        hashes = hash_texts(known)
        self._numbers = np.argsort(hashes).astype(np.int32)
        self._hashes = hashes[self._numbers]

    def number(self, forms: pl.Series) -> tuple[np.ndarray, pl.Series]:
        """The number of each of these spellings, and those that are new, in order."""
        hashes, firsts, same = np.unique(hash_texts(forms), return_index=True, return_inverse=True)
        places = np.searchsorted(self._hashes, hashes)
        is_known = places < np.searchsorted(self._hashes, hashes, "right")
        new = np.flatnonzero(~is_known)
        numbers = np.empty(len(hashes), np.int32)
        numbers[is_known] = self._numbers[places[is_known]]
        numbers[new[np.argsort(firsts[new])]] = len(self._numbers) + np.arange(len(new))
        self._hashes = np.insert(self._hashes, places[new], hashes[new])
        self._numbers = np.insert(self._numbers, places[new], numbers[new])
        return numbers[same], forms.gather(np.sort(firsts[new]))


@njit(cache=True, nogil=True)
def hash_spans(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """FNV-1a of each span of bytes."""
    keys = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        key = np.uint64(0xCBF29CE484222325)
        for at in range(np.uint32(starts[span]), np.uint32(ends[span])):
            key = (key ^ np.uint64(data[at])) * np.uint64(0x100000001B3)
        keys[span] = key
    return keys


@njit(cache=True, nogil=True)
def mix(key: np.uint64, more: np.uint64) -> np.uint64:
    """The hash of a sequence, from the hash of all but its last element."""
    key = (np.uint64(key) ^ np.uint64(more)) * np.uint64(0x9E3779B97F4A7C15)
    return key ^ key >> np.uint64(29)


@njit(cache=True, nogil=True)
def number_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number distinct hashes in order of appearance: each key's number, and each number's first position."""
    ids, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    distinct = np.empty(len(keys), np.uint64)
    at = count = 0
    size = 1024
    while at < len(keys):
        size *= 4
        slots = np.zeros(size, np.int32)
        waiting = 0  # known keys enter the grown table first
        while at < len(keys) and 2 * count < size:
            key = distinct[waiting] if waiting < count else keys[at]
            slot = np.int64(key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & (size - 1)
            while slots[slot] != 0 and distinct[slots[slot] - 1] != key:
                slot = (slot + 1) & (size - 1)
            if waiting < count:
                waiting += 1
                slots[slot] = waiting
                continue
            if slots[slot] == 0:
                distinct[count], firsts[count] = key, at
                count = waiting = slots[slot] = count + 1
            ids[at] = slots[slot] - 1
            at += 1
    return ids, firsts[:count]
