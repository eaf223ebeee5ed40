"""The panel that lists the documents behind whatever was clicked."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from markupsafe import Markup

from explorer import progress
from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence, Passage, marked_title, passages
from explorer.export.bylines import byline, web_link
from explorer.readers.columns import FIELDS
from explorer.views.job import Job
from explorer.views.part import Actions, Html, html_button
from explorer.views.session import Session
from explorer.wording import counted

PAGE_SIZE, KEYWORDS = 10, 5
SHORT_TEXT = 300  # characters, up to which a text is always shown whole
HEAD = Markup(
    '<header><h2 title="{label}">{label}</h2><div><span class="ex-count" role="status">{count}</span>'
    "{actions}</div></header>"
)
PAGER = Markup(
    '<footer>{previous}<label>Page <input type="text" inputmode="numeric" data-key="go" value="{page}"> '
    "of {pages:,}</label>{next}</footer>"
)


def keyword_chips(phrases: Iterable[str]) -> Markup:
    tip = "Keyword: list the documents that hold it"
    return Markup().join(html_button(phrase, f"keyword:{phrase}", "", title=tip) for phrase in phrases)


def marked(passage: Passage) -> Markup:
    """A passage as markup, with its marks."""
    pieces, done = [], 0
    for start, end in sorted(passage.marks):
        start = max(start, done)
        if end > start:
            pieces.append(
                Markup("{}<mark>{}</mark>").format(passage.text[done:start], passage.text[start:end])
            )
            done = end
    return Markup().join([*pieces, passage.text[done:]])


@lru_cache(maxsize=1)
def _copy_counts(corpus: Corpus) -> np.ndarray:
    """By the row of an original, its selected copies."""
    return np.bincount(corpus.index.original[corpus.rows], minlength=corpus.index.size)


class Documents(Html):
    """Shows the session's evidence, or else its whole selection, a page at a time."""

    evidence: Evidence
    page: int

    def __init__(self, session: Session) -> None:
        actions: Actions = {
            "turn": lambda step: self._turn_to(self.page + int(step)),
            "go": lambda number: self._turn_to(int(number) - 1 if number.strip().isdecimal() else self.page),
            "whole": self._unfold,
            "copies": self._open_copies,
            "keyword": self._open_keyword,
            "select": lambda: session.select(self.evidence.rows, self.evidence.label),
            "close": lambda: session.open(None),
        }
        super().__init__(actions=actions, classes="ex-documents")
        self.session = session
        self._number = 0
        self._job = Job(on_error=lambda message: self.send({"error": message}))
        session.on_open.append(self._opened)
        self._opened()

    def _opened(self) -> None:
        self.evidence = self._selection() if self.session.evidence is None else self.session.evidence
        self._turn_to(0)

    def _selection(self) -> Evidence:
        corpus = self.session.corpus
        label = "All documents" if len(corpus) == corpus.index.size else "The selection"
        return Evidence(label, corpus.rows, words=corpus.query_words)

    def _turn_to(self, page: int) -> None:
        self.pages = max(1, -(-len(self.evidence.rows) // PAGE_SIZE))
        self.page = min(max(page, 0), self.pages - 1)
        self._unfolded: set[int] = set()
        self._number += 1
        index = self.session.corpus.index
        rows = [int(row) for row in self.evidence.rows[self.page * PAGE_SIZE :][:PAGE_SIZE]]
        self._texts = {row: self._text(row) for row in rows}
        self._keywords: dict[int, list[str]] = {}
        self._draw()

        def find_keywords() -> dict[int, list[str]]:
            from explorer.methods.keywords import document_keywords

            # The first call prepares the whole corpus. Were each click to cancel it, it might never finish.
            with progress.watching(lambda *_: None):
                return dict(zip(rows, document_keywords(index, rows, top=KEYWORDS), strict=True))

        self._job.start(find_keywords, self._add_keywords)

    def _add_keywords(self, keywords: dict[int, list[str]]) -> None:
        self._keywords = keywords
        self._draw()

    def _unfold(self, key: str) -> None:
        if (row := int(key)) in self._texts:
            self._unfolded ^= {row}
            self._texts[row] = self._text(row)
            self._draw()

    def _open_copies(self, row: str) -> None:
        corpus, original = self.session.corpus, self.session.corpus.index.original
        rows = np.flatnonzero((original == original[int(row)]) & corpus.mask)
        self.session.open(replace(self.evidence, label="Copies of one text", rows=rows))

    def _open_keyword(self, phrase: str) -> None:
        corpus = self.session.corpus
        self._job.start(lambda: Evidence(phrase, corpus.holding(phrase), words=(phrase,)), self.session.open)

    def _draw(self) -> None:
        count, actions = len(self.evidence.rows), Markup()
        if self.session.evidence is not None:
            if 0 < count != len(self.session.corpus):
                actions += html_button(
                    "Use as selection",
                    "select",
                    "ex-link",
                    title="Analyse only these documents, in every tab",
                )
            actions += html_button("Show all", "close", "ex-link", title="List the whole selection again")
        articles = Markup().join(self._article(row) for row in self._texts)
        body = Markup('<div class="ex-scroll" data-scroll="{}" tabindex="0" aria-label="Documents">{}</div>')
        pager = PAGER.format(
            page=self.page + 1,
            pages=self.pages,
            previous=html_button("‹ Previous", "turn:-1", disabled=self.page == 0),
            next=html_button("Next ›", "turn:1", disabled=self.page == self.pages - 1),
        )
        self.write(
            HEAD.format(label=self.evidence.label, count=counted(count), actions=actions)
            + body.format(
                self._number, articles or Markup('<p class="ex-hint">No document is behind this.</p>')
            )
            + (pager if self.pages > 1 else "")
        )

    def _article(self, row: int) -> Markup:
        table = self.session.corpus.index.table
        return Markup('<article data-id="{}">{}<div class="ex-chips">{}</div><nav>{}</nav></article>').format(
            table["id"][row],
            self._texts[row],
            keyword_chips(self._keywords.get(row, ())),
            Markup().join(self._actions(row, table["url"][row])),
        )

    def _text(self, row: int) -> Markup:
        index, whole = self.session.corpus.index, row in self._unfolded
        document = index.table.row(row, named=True)
        found = passages(index, row, self.evidence, whole=whole or len(document["text"]) <= SHORT_TEXT)
        title = document["title"] and marked(marked_title(index, row, self.evidence))
        return Markup('{}<div class="ex-facts">{}</div>{}{}').format(
            Markup("<h4 dir=auto>{}</h4>").format(title) if title else "",
            byline(index, document),
            Markup().join(Markup("<p dir=auto>{}</p>").format(marked(passage)) for passage in found),
            self._columns(document) if whole else "",
        )

    def _columns(self, document: dict[str, Any]) -> Markup:
        """The id and the user's own columns."""
        shown = set(FIELDS) - {"id"}
        own = ((name, value) for name, value in document.items() if name not in shown and value)
        return Markup("<dl>{}</dl>").format(
            Markup().join(Markup("<dt>{}</dt><dd>{}</dd>").format(*one) for one in own)
        )

    def _actions(self, row: int, url: str | None) -> Iterator[Markup]:
        more = "Details" if len(self.session.corpus.index.table["text"][row]) <= SHORT_TEXT else "Whole text"
        yield html_button("Less" if row in self._unfolded else more, f"whole:{row}", "ex-link")
        if web_link(url):
            yield Markup(
                '<a href="{0}" title="{0}" target="_blank" rel="noopener noreferrer">Original ↗</a>'
            ).format(url)
        corpus = self.session.corpus
        if (copies := _copy_counts(corpus)[corpus.index.original[row]]) > 1:
            yield html_button(
                f"{copies:,} copies",
                f"copies:{row}",
                "ex-link",
                title="List every selected copy of this text",
            )
