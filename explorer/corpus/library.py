"""The corpora that one user of the dashboard can open: those served, their own, and the demos."""

from __future__ import annotations

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from explorer.cache import manifest
from explorer.errors import InputError
from explorer.saving import write_whole

if TYPE_CHECKING:
    from explorer.corpus.corpus import Corpus
    from explorer.corpus.wordlist import WordList
    from explorer.readers.demos import Demo
    from explorer.readers.report import ImportReport

TITLE_FILE = "title.txt"
LONGEST_TITLE = 100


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
        """The corpus of that key, under this user's word list for it."""
        from explorer.corpus.loading import load
        from explorer.corpus.store import is_corpus

        source = self._entry(key).source
        if key in self.own() and not is_corpus(Path(source)):
            raise InputError('This import did not finish. Add its files again under "Add yours".')
        corpus, words = load(source), self.saved_words(key)
        return corpus if words is None else corpus.with_words(words)

    def demo(self, key: str) -> Demo | None:
        from explorer.readers.demos import demo_of

        return demo_of(key)

    def create(self, title: str, files: Sequence[Any], **options: Any) -> tuple[str, ImportReport]:
        """Import files as a new corpus, with the options of `import_documents`. Gives its key too."""
        title = stem = " ".join(title.split())[:LONGEST_TITLE] or "My documents"
        taken, number = self.titles().values(), 1
        while title in taken:
            title = f"{stem} ({(number := number + 1)})"
        folder = self.folder / secrets.token_hex(6)
        key = f"yours:{folder.name}"
        # The title comes first, so that an import that is killed can be seen, and finished or removed.
        write_whole(folder / TITLE_FILE, title.encode())
        try:
            return key, self.add(key, files, **options)
        except BaseException:
            shutil.rmtree(folder)
            raise

    def add(self, key: str, files: Sequence[Any], **options: Any) -> ImportReport:
        """Import files into one of the user's own corpora."""
        from explorer.corpus.loading import import_documents

        return import_documents(files, into=self._own_folder(key), **options)

    def remove(self, key: str) -> None:
        """Delete one of the user's own corpora, with its word list."""
        shutil.rmtree(self._own_folder(key).parent)

    def saved_words(self, key: str) -> WordList | None:
        """The word list as it was last saved, by any page or by hand."""
        from explorer.corpus.wordlist import WordList

        file = self._words_file(key)
        return WordList.read(file) if file.exists() else None

    def save_words(self, key: str, words: WordList) -> None:
        write_whole(self._words_file(key), words.text.encode())

    def _entries(self) -> dict[str, Entry]:
        served = {entry.key: entry for entry in self.served}
        return served | self.own() | ({} if self.shared else _demos())

    def _entry(self, key: str) -> Entry:
        if entry := self._entries().get(key):
            return entry
        raise InputError(
            "That corpus is not here: it was removed, or is someone else's. Choose one from the list."
        )

    def _own_folder(self, key: str) -> Path:
        if self._entry(key).key not in self.own():
            raise InputError("Only a corpus that you added yourself can be changed.")
        return Path(self._entry(key).source)

    def _words_file(self, key: str) -> Path:
        """Inside a stored corpus of the user's, where commands find it too. Otherwise in the library."""
        from explorer.corpus.store import WORDS_FILE, is_corpus

        source = Path(self._entry(key).source)
        if key in self.own() or (not self.shared and source.is_absolute() and is_corpus(source)):
            return source / WORDS_FILE
        return self.folder / "words" / f"{key.replace(':', '-')}.txt"
