"""The Evolution tab: topics over time and by source, and two networks side by side."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
import numpy as np
from markupsafe import Markup

from explorer.corpus.corpus import Corpus
from explorer.corpus.index import NO_DATE
from explorer.corpus.periods import PERIODS, fitting_unit
from explorer.errors import InputError
from explorer.methods.evolution import THIN, Comparison, Evolution, evolution
from explorer.methods.topics import Topic, Topics, topics
from explorer.views import entities, palette
from explorer.views import evolution_figures as figures
from explorer.views.chart import Chart
from explorer.views.evolution_sides import Sides, choices, compared
from explorer.views.page import Page
from explorer.views.part import Choice, Html, column, counted, reveal
from explorer.views.ranking import Item, Ranking

VIEWS = {"Over time": "time", "Source × time": "sources", "Source × topic": "table", "Side by side": "sides"}
MOST_SOURCES, MOST_LINES = 15, 5
SELECTION = 0  # The list's key for the search itself, counted as if it were a topic.
HEADING = Markup('<h3 class="ex-heading"><span>{}</span></h3>')


@dataclass(frozen=True)
class Answer:
    """`result` counts the topics, and `search` the selection among all documents of its dates and sources."""

    result: Evolution
    search: Evolution | None = None
    sides: tuple[Comparison, list[str]] | None = None


class EvolutionPage(Page):
    def build(self) -> None:
        self.view = self.setting("view", Choice(VIEWS, description="Show"))
        units = Choice({unit.capitalize(): unit for unit in PERIODS}, description="Period", value="month")
        self.period = self.setting("period", units)
        measure = Choice({"Documents": "count", "Share": "share"}, description="Measure")
        self.measure = self.setting("measure", measure, recompute=False)
        self.chosen = self.setting("topic", widgets.IntText(SELECTION), recompute=False)
        strays = widgets.Checkbox(False, description="Show stray dates too", indent=False)
        self.strays = self.setting("strays", strays, recompute=False)
        top = widgets.IntSlider(10, min=1, max=entities.MOST_TOPICS, description="Number of topics")
        folded = [self.setting("top", top), self.strays, *entities.discovery_controls(self)]

        self.list = Ranking(self._pick, title="Topics")
        self.curve, self.grid = Chart(self._open_point), Chart(self._open_cell)
        self.sides = Sides(self.session, [self.setting(side, widgets.Text()) for side in ("first", "second")])
        self._titles = Html(), Html()
        self._upper = column(self._titles[0], self.curve, classes="ex-grow")
        self._lower = column(self._titles[1], self.grid, classes="ex-grow")
        self._topics = lru_cache(maxsize=1)(topics)
        self.view.add_class("ex-two-by-two")
        main = [self._upper, self._lower, self.sides.widget]
        self.arrange(controls=[self.view, units, measure], folded=folded, side=[self.list], main=main)
        self.session.on_rename.append(self.redraw)

    def start(self) -> None:
        index = self.session.whole.index
        self.period.value = fitting_unit(self.session.whole)
        self.view.value = "table" if index.sources and (index.days == NO_DATE).all() else "time"

    def compute(
        self, corpus: Corpus, *, view: str, period: str, first: str, second: str, **options: Any
    ) -> Answer:
        if view == "table" or view == "sides" and (corpus.index.days[corpus.rows] == NO_DATE).all():
            period = "all"
        by = "source" if view in ("sources", "table") else None
        found = self._topics(corpus, **options)
        result = evolution(found, period=period, by=by)
        if view == "sides":
            return Answer(result, sides=compared(result, (first, second)))
        filters = self.session.filters
        among = self.session.whole.where(since=filters.since, until=filters.until, sources=filters.sources)
        if len(among) == len(corpus):
            return Answer(result)
        search = Topic(SELECTION, {}, {}, [], 0, corpus.rows, "The selection")
        return Answer(result, evolution(Topics(among, found.nodes, [search]), period=period, by=by))

    def adopt(self, result: Evolution | Comparison) -> None:
        if isinstance(result, Comparison):
            whole = evolution(result.corpus, period="all")
            super().adopt(Answer(whole, sides=(result, [])))
        else:
            super().adopt(Answer(result))

    def settings_of(self, answer: Answer) -> dict[str, Any]:
        result = answer.result
        view = (
            "sides" if answer.sides else "table" if not result.periods else "sources" if result.by else "time"
        )
        self.session.names |= {entities.own_label(one): one.name for one in result.topics.topics if one.name}
        return (
            result.topics.options
            | {"view": view}
            | ({"period": result.periods.unit} if result.periods else {})
        )

    def draw(self, answer: Answer) -> None:
        view = self.view.value
        counts = replace(answer.result, topics=entities.named(answer.result.topics, self.session))
        self._counts, self._search = counts, answer.search
        found = counts.topics.topics
        if not (found or answer.search or answer.sides):
            raise InputError(counts.note)
        number = (
            self.chosen.value if 1 <= self.chosen.value <= len(found) else SELECTION if answer.search else 1
        )
        search = [
            Item(
                SELECTION,
                "The selection",
                f"{len(counts.corpus):,}",
                "among all documents",
                colour=palette.INK,
            )
        ]
        self.list.show(
            [*(search if answer.search else []), *entities.topic_items(counts.topics)], chosen=number
        )
        reveal(self._upper, view in ("time", "sources"))
        reveal(self._lower, view != "sides" and (bool(found) or view != "time"))
        reveal(self.sides.widget, view == "sides")
        if answer.sides:
            self.result = answer.sides[0]
            self.say(self.sides.show(*answer.sides, list(choices(counts)) if answer.sides[1] else []))
            return
        self._focus = self._series(number)
        self.result = self._focus[0] if view == "sources" else counts
        notes = self._draw_table() if view == "table" else self._draw_periods(by_source=view == "sources")
        if self.measure.value == "share":
            notes.append(f"Pale, hollow, dotted or bracketed shares rest on fewer than {THIN} documents.")
        self.say(" ".join([counts.note, *notes]))

    def _series(self, number: int) -> tuple[Evolution, Topic]:
        """A line of the list, and the result that counts it."""
        if number == SELECTION and self._search:
            return self._search, self._search.topics.topics[0]
        return self._counts, self._counts.topics.topics[number - 1]

    def _table(self, names: list[str], axis: figures.Axis, counts: Any, totals: np.ndarray) -> figures.Counts:
        counts = np.array(counts)
        return figures.Counts(
            names, axis, counts, np.broadcast_to(totals, counts.shape), self.measure.value == "share"
        )

    def _draw_table(self) -> list[str]:
        self._lines = [
            self._series(number)
            for number in (item.key for item in self.list.items)
            if isinstance(number, int)
        ]
        self._sources = sources = self._counts.sources[:MOST_SOURCES]

        def by_source(result: Evolution, topic: Topic | None) -> np.ndarray:
            counts = result.counts(topic, by_period=False, by_source=True)[0]
            return counts[[result.sources.index(source) for source in sources]]

        counts = [by_source(result, topic) for result, topic in self._lines]
        totals = np.array([by_source(result, None) for result, _ in self._lines])
        names = [_numbered(topic) for _, topic in self._lines]
        self._show(
            1, "Topics by source", self._table(names, figures.name_axis(sources), counts, totals).heatmap()
        )
        return _left_out(self._counts)

    def _draw_periods(self, *, by_source: bool) -> list[str]:
        result, topic = self._focus
        if not (periods := result.periods):
            raise InputError("These counts are over all dates. Choose a period.")
        axis, self._shown, notes = self._axis(result)
        if by_source:
            cells = slice(self._shown.start, self._shown.stop), slice(MOST_SOURCES)
            counts, totals = (result.counts(one, by_source=True)[cells].T for one in (topic, None))
            table = self._table(result.sources[:MOST_SOURCES], axis, counts, totals)
            colours = entities.source_colours(result.corpus.index, table.names[:MOST_LINES])
            self._show(0, f"{topic.label}: the largest sources by {periods.unit}", table.lines(colours))
            self._show(1, f"{topic.label}: each source by {periods.unit}", table.heatmap())
            return notes + _left_out(result)
        counts, totals = (result.counts(one)[self._shown, 0] for one in (topic, None))
        colour = entities.topic_colour(topic.id) if topic.id else palette.INK
        self._show(
            0,
            f"{topic.label}, by {periods.unit}",
            self._table([topic.label], axis, [counts], totals).bars(colour),
        )
        if found := self._counts.topics.topics:
            axis, self._grid_shown, _ = self._axis(self._counts)
            lines = [self._counts.counts(one)[self._grid_shown, 0] for one in found]
            totals = self._counts.counts(None)[self._grid_shown, 0]
            table = self._table([_numbered(one) for one in found], axis, lines, totals)
            self._show(1, f"All topics, by {periods.unit}", table.heatmap())
        return notes

    def _axis(self, result: Evolution) -> tuple[figures.Axis, range, list[str]]:
        """The periods to draw, and what the reader should know about them."""
        assert result.periods
        totals = result.counts(None)[:, 0]
        shown = range(len(totals)) if self.strays.value else figures.busy_periods(totals)
        if len(shown) > figures.MOST_PERIODS:
            raise InputError(
                f"That is {len(shown):,} {result.periods.unit}s. Choose a longer period or fewer dates."
            )
        axis, notes = figures.period_axis(result.periods, shown), []
        if strays := int(totals.sum() - totals[shown].sum()):
            notes.append(f"Off the chart, on stray dates: {counted(strays)} (see More options).")
        if partial := [
            label for label, is_partial in zip(axis.labels, axis.partial, strict=True) if is_partial
        ]:
            notes.append(f"Only partly covered: {' and '.join(partial)}.")
        return axis, shown, notes

    def _show(self, position: int, title: str, figure: Any) -> None:
        chart = (self.curve, self.grid)[position]
        chart.title = title
        chart.show(figure)
        self._titles[position].write(HEADING.format(title))

    def _open(self, result: Evolution, topic: Topic, **cell: int) -> None:
        found = result.evidence(topic, **cell)
        self.session.open(replace(found, words=(*found.words, *self._counts.corpus.query_words)))

    def _pick(self, number: int) -> None:
        self._open(*self._series(number))
        self.chosen.value = number

    def _open_point(self, trace: int, point: int) -> None:
        source = {"source": trace} if self.view.value == "sources" else {}
        self._open(*self._focus, period=self._shown[point], **source)

    def _open_cell(self, _: int, cell: tuple[int, int]) -> None:
        line, place = cell
        if self.view.value == "sources":
            self._open_point(line, place)
        elif self.view.value == "table":
            result, topic = self._lines[line]
            self._open(result, topic, source=result.sources.index(self._sources[place]))
        else:
            self._open(*self._series(line + 1), period=self._grid_shown[place])


def _numbered(topic: Topic) -> str:
    return f"{topic.id}. {topic.label}" if topic.id else topic.label


def _left_out(result: Evolution) -> list[str]:
    more = len(result.sources) > MOST_SOURCES
    return [
        f"The {MOST_SOURCES} largest of {len(result.sources):,} sources are shown; choose others at the top."
    ] * more
