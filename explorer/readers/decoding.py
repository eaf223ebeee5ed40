"""Bytes to text."""

from pathlib import Path
from typing import TextIO

import chardet

BLOCK_BYTES = 2**16


def open_text(path: Path, newline: str | None = None) -> TextIO:
    with path.open("rb") as stream:
        # Plain ASCII says nothing about the encoding, and can go on for megabytes.
        blocks = iter(lambda: stream.read(BLOCK_BYTES) + stream.readline(BLOCK_BYTES), b"")
        sample = next((block + next(blocks, b"") for block in blocks if not block.isascii()), b"")
    encoding = chardet.detect(sample, prefer_superset=True, compat_names=False)["encoding"]
    return path.open(encoding=encoding or "utf-8", newline=newline)


def read_text(path: Path, characters: int = -1) -> str:
    with open_text(path) as stream:
        return stream.read(characters)
