"""What one visitor's tabs share: the corpus, the selection, and the documents last opened."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from explorer.corpus.corpus import Corpus
    from explorer.corpus.evidence import Evidence
    from explorer.readers.demos import Demo


@dataclass(frozen=True)
class Filters:
    """The search, dates and sources at the top of the page."""

    query: str = ""
    since: date | None = None
    until: date | None = None
    sources: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    """Documents that were made the selection: a topic's, say."""

    rows: NDArray[Any]
    label: str


class Session:
    """`corpus` is the selection: `whole`, narrowed by the `filters` and then by each of the `steps`.

    `key` is the corpus's name in the library, and `demo` its examples if it is a demo. The `on_` lists hold
    listeners: for a new selection, for opened documents, for a renamed topic, and for any change of state.
    """

    def __init__(self, corpus: Corpus, *, key: str = "", demo: Demo | None = None) -> None:
        self.whole = self.corpus = corpus
        self.key, self.demo = key, demo
        self.filters = Filters()
        self.steps: tuple[Step, ...] = ()
        self.names: dict[str, str] = {}
        self.evidence: Evidence | None = None
        self.topic: int | None = None  # A chosen topic's id, until the other tab has turned to it.
        self.on_selection: list[Callable[[], object]] = []
        self.on_open: list[Callable[[], object]] = []
        self.on_rename: list[Callable[[], object]] = []
        self.on_change: list[Callable[[], object]] = []

    def use(self, corpus: Corpus, *, key: str, demo: Demo | None = None) -> None:
        """Turn to another corpus, or to the same one with more documents or a new word list."""
        if key != self.key:
            self.filters, self.steps, self.names = Filters(), (), {}
        self.whole, self.key, self.demo = corpus, key, demo
        self.narrow(self.filters, self.steps)

    def filter(self, **changes: Any) -> None:
        """Change some of the `Filters`."""
        self.narrow(replace(self.filters, **changes), self.steps)

    def select(self, rows: Sequence[int] | NDArray[Any], label: str) -> None:
        """Make these documents the selection, as one more step of the trail."""
        import numpy as np

        mask = np.zeros(self.whole.index.size, bool)
        mask[np.asarray(rows, np.int64)] = True
        self.narrow(self.filters, (*self.steps, Step(np.flatnonzero(mask), label)))

    def filtered(self, filters: Filters) -> Corpus:
        """The documents that pass these filters. The last search is remembered, as it reads all the text."""
        corpus = self.whole.where(since=filters.since, until=filters.until, sources=filters.sources)
        if not filters.query:
            return corpus
        return replace(corpus, steps=(*corpus.steps, *_search(self.whole, filters.query)))

    def narrow(self, filters: Filters, steps: tuple[Step, ...]) -> None:
        """Set the whole selection. If it is refused, nothing changes."""
        corpus = self.filtered(filters)
        for step in steps:
            corpus = corpus.only(step.rows, step.label)
        self.corpus, self.filters, self.steps = corpus, filters, steps
        self.topic = None
        self.open(None)
        _tell(self.on_selection)
        self.changed()

    def open(self, evidence: Evidence | None) -> None:
        """List these documents in the panel; with None, all of the selection."""
        self.evidence = evidence
        _tell(self.on_open)

    def rename(self, label: str, name: str) -> None:
        """Give a topic a name of the user's own. An empty name gives it its label back."""
        self.names.pop(label, None)
        if name.strip() not in ("", label):
            self.names[label] = name.strip()
        _tell(self.on_rename)
        self.changed()

    def changed(self) -> None:
        _tell(self.on_change)


@lru_cache(maxsize=1)
def _search(whole: Corpus, query: str) -> tuple[Any, ...]:
    return whole.where(query=query).steps[len(whole.steps) :]


def _tell(listeners: list[Callable[[], object]]) -> None:
    for listener in listeners:
        listener()
