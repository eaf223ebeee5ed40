"""Files as arrays and tables, which all who open them share."""

import mmap
import weakref
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

_maps: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


def map_table(path: Path) -> pa.Table:
    with pa.memory_map(str(path)) as file:
        return pa.ipc.open_file(file).read_all()


def plain(array: np.memmap) -> np.ndarray:
    """A mapped array as the kernels take it, and known to `let_go`."""
    _maps[id(array.base)] = array.base
    return np.asarray(array)


def let_go() -> None:
    """Leave the pages read so far to the system's cache, so that a pass over a corpus never holds all of it."""
    for reference in _maps.valuerefs() if hasattr(mmap, "MADV_DONTNEED") else ():
        if (mapped := reference()) is not None:
            mapped.madvise(mmap.MADV_DONTNEED)
