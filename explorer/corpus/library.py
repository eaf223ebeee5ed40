"""The corpora that one user of the dashboard can open: those served, their own, and the demos."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from explorer.cache import manifest
from explorer.errors import InputError

if TYPE_CHECKING:
    from explorer.corpus.corpus import Corpus
    from explorer.readers.demos import Demo

TITLE_FILE = "title.txt"


@dataclass(frozen=True)
class Entry:
    """A corpus on offer. Pages and addresses know only its `key`, never its `source`."""

    key: str
    title: str
    source: str


def prepare(source: str) -> Entry:
    """Import `source` if need be, so that a bad one is refused before any page opens."""
    if demo := _demos().get(source):
        return demo
    from explorer.corpus.loading import load

    load(source)
    path = Path(source).expanduser().resolve()
    return Entry(f"served:{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}", path.name, str(path))


def _demos() -> dict[str, Entry]:
    demos = {f"demo:{name}": demo["title"] for name, demo in manifest()["demos"].items()}
    return {key: Entry(key, f"Demo: {title}", key) for key, title in demos.items()}


@dataclass(frozen=True)
class Library:
    """`folder` holds the user's own corpora and word lists. On a `shared` server it is temporary."""

    folder: Path
    served: Sequence[Entry] = ()
    shared: bool = False

    @classmethod
    def from_environment(cls) -> Library:
        """The library of whoever this kernel runs for."""
        served = [Entry(**entry) for entry in json.loads(os.environ.get("EXPLORER_CORPORA", "[]"))]
        if visitors := os.environ.get("EXPLORER_VISITORS"):
            return cls(Path(visitors, os.environ["HTTP_X_EXPLORER_VISITOR"]), served, shared=True)
        folder = os.environ.get("EXPLORER_LIBRARY") or platformdirs.user_data_dir("explorer")
        return cls(Path(folder).expanduser(), served or [_demos()["demo:news"]])

    def titles(self) -> dict[str, str]:
        """Key to title, starting with the corpus to open first."""
        return {key: entry.title for key, entry in self._entries().items()}

    def own(self) -> dict[str, Entry]:
        """The corpora that the user added, by key."""
        entries = [
            Entry(f"yours:{file.parent.name}", file.read_text(encoding="utf-8"), str(file.parent / "corpus"))
            for file in self.folder.glob(f"*/{TITLE_FILE}")
        ]
        return {entry.key: entry for entry in sorted(entries, key=lambda entry: entry.title.casefold())}

    def open(self, key: str) -> Corpus:
        from explorer.corpus.loading import load

        source, words = self._entry(key).source, self._words_file(key)
        return load(source, words=words if words.exists() else None)

    def demo(self, key: str) -> Demo | None:
        from explorer.readers.demos import DEMOS

        return DEMOS.get(key.removeprefix("demo:"))

    def _entries(self) -> dict[str, Entry]:
        served = {entry.key: entry for entry in self.served}
        return served | self.own() | ({} if self.shared else _demos())

    def _entry(self, key: str) -> Entry:
        if entry := self._entries().get(key):
            return entry
        raise InputError(
            "That corpus is not here: it was removed, or it is someone else's. Choose one from the list."
        )

    def _words_file(self, key: str) -> Path:
        return self.folder / "words" / f"{self._entry(key).key.replace(':', '-')}.txt"
