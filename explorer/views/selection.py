"""The controls that set the selection, and the trail that shows it."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Any

import polars as pl
from markupsafe import Markup

from explorer.corpus.corpus import Corpus
from explorer.corpus.index import NO_DATE
from explorer.corpus.periods import as_date
from explorer.corpus.query import parse
from explorer.errors import InputError
from explorer.views.job import Job
from explorer.views.part import Actions, Html, html_button
from explorer.views.session import Filters, Session
from explorer.wording import counted, day_text

MOST_SOURCES = 200
FIELDS = Markup(
    '<input type="search" data-key="query" value="{query}" aria-label="Search" '
    'placeholder="Search: words, &quot;a phrase&quot;, OR, NOT">'
    '<label>From <input type="date" data-key="date:since" value="{since}" {dates}></label>'
    '<label>to <input type="date" data-key="date:until" value="{until}" {dates}></label>{sources}'
)
SOURCES = Markup(
    '<details class="ex-menu"><summary class="ex-button">{summary}</summary><div>'
    '<input type="search" data-key="find" value="{wanted}" aria-label="Find a source" '
    'placeholder="Find a source">'
    '<div class="ex-scroll" data-scroll="{wanted}">{lines}{rest}</div>'
    "{all}</div></details>"
)
SOURCE = Markup(
    '<label><input type="checkbox" data-key="source:{0}" {1}><span>{0}</span><small>{2:,}</small></label>'
)
CRUMB = Markup('<span class="ex-crumb" title="{0}"><span>{0}</span>{1}</span>')


@lru_cache(maxsize=1)
def _date_range(whole: Corpus) -> tuple[date, date] | None:
    """The first and last day of the corpus, if it has dates."""
    days = whole.index.days[whole.index.days != NO_DATE]
    return (as_date(days.min()), as_date(days.max())) if len(days) else None


@lru_cache(maxsize=1)
def _sources_by_size(whole: Corpus) -> pl.DataFrame:
    sizes = pl.DataFrame({"source": whole.index.sources, "size": whole.source_sizes[:-1]})
    return sizes.sort("size", descending=True, maintain_order=True)


class FilterBar(Html):
    """Search, dates and sources."""

    def __init__(self, session: Session) -> None:
        actions: Actions = {
            "query": lambda text: self._search(text.strip()),
            "date": self._set_date,
            "source": self._toggle,
            "all": lambda: session.filter(sources=()),
            "find": self._find,
        }
        super().__init__(actions=actions, classes="ex-filters")
        self.session, self._wanted = session, ""
        self._job = Job(
            on_error=lambda message: self.send({"error": message}),
            on_end=lambda: self.remove_class("ex-searching"),
        )
        session.on_selection.append(self._draw)
        self._draw()

    def _search(self, query: str) -> None:
        self.add_class("ex-searching")
        self._job.start(
            lambda: self.session.filtered(Filters(query)), lambda _: self.session.filter(query=query)
        )

    def _set_date(self, end: str, text: str) -> None:
        try:
            day = date.fromisoformat(text) if text else None
        except ValueError:
            raise InputError(f"{text} is not a date between the years 1 and 9999.") from None
        self.session.filter(**{end: day})

    def _toggle(self, source: str) -> None:
        self.session.filter(sources=tuple(sorted({*self.session.filters.sources} ^ {source})))

    def _find(self, text: str) -> None:
        self._wanted = text.strip()
        self._draw()

    def _draw(self) -> None:
        filters, days = self.session.filters, _date_range(self.session.whole)
        first, last = days or ("", "")
        limits = Markup('min="{}" max="{}"').format(first, last)
        self.write(
            FIELDS.format(
                query=filters.query,
                since=filters.since or first,
                until=filters.until or last,
                dates=limits if days else Markup('disabled title="These documents have no dates"'),
                sources=self._sources(),
            )
        )

    def _sources(self) -> Markup:
        index, chosen = self.session.whole.index, self.session.filters.sources
        if not index.sources:
            return html_button("Sources", "", disabled=True, title="These documents name no source")
        found = _sources_by_size(self.session.whole)
        if self._wanted:
            found = found.filter(
                pl.col("source").str.to_lowercase().str.contains(self._wanted.lower(), literal=True)
            )
        # A ticked source stays on the menu however small it is.
        listed = found.filter((pl.row_index() < MOST_SOURCES) | pl.col("source").is_in(chosen))
        lines = (SOURCE.format(name, "checked" * (name in chosen), size) for name, size in listed.iter_rows())
        rest = f"{len(found) - len(listed):,} more: find them by name." * (len(found) > len(listed))
        return SOURCES.format(
            summary=counted(len(chosen), "source") if chosen else "All sources",
            wanted=self._wanted,
            all=html_button("All sources", "all", "ex-link"),
            lines=Markup().join(lines),
            rest=Markup('<p class="ex-hint">{}</p>').format(
                rest or "No source has that in its name." * found.is_empty()
            ),
        )


class Trail(Html):
    """How the selection came about, each part with its way back, and how many documents it holds."""

    def __init__(self, session: Session) -> None:
        actions: Actions = {
            "query": lambda: session.filter(query=""),
            "dates": lambda: session.filter(since=None, until=None),
            "sources": lambda: session.filter(sources=()),
            "step": self._drop,
            "clear": lambda: session.narrow(Filters(), ()),
            "list": lambda: session.open(None),
        }
        super().__init__(actions=actions, classes="ex-trail")
        self.session = session
        session.on_selection.append(self._draw)
        self._draw()

    def _drop(self, position: str) -> None:
        steps = tuple(step for at, step in enumerate(self.session.steps) if at != int(position))
        self.session.narrow(self.session.filters, steps)

    def _crumbs(self) -> Iterator[tuple[str, Any]]:
        filters = self.session.filters
        if filters.query:
            yield "query", f"Search: {parse(filters.query).reading}"
        ends = [
            f"{word} {day_text(day)}" for word, day in (("from", filters.since), ("to", filters.until)) if day
        ]
        if ends:
            yield "dates", " ".join(ends)
        if filters.sources:
            yield "sources", ", ".join(filters.sources)
        for at, step in enumerate(self.session.steps):
            yield f"step:{at}", step.label

    def _draw(self) -> None:
        crumbs = [
            CRUMB.format(label, html_button("×", key, "", aria_label=f"Remove {label}", title="Remove"))
            for key, label in self._crumbs()
        ]
        clear = html_button("Clear", "clear", "ex-link") if len(crumbs) > 1 else ""
        count = Markup("<b>{:,}</b> of {}").format(
            len(self.session.corpus), counted(self.session.corpus.index.size)
        )
        total = html_button(count, "list", "ex-total", title="List them")
        self.write(Markup("<i>›</i>").join(crumbs) + clear + total)
