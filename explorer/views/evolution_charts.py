"""The Evolution tab's two charts, and the documents behind their bars, marks and cells."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from explorer.arrays import best
from explorer.corpus.evidence import Evidence
from explorer.methods.evolution import THIN, Evolution
from explorer.methods.topics import Topic
from explorer.views import entities, palette
from explorer.views.chart import Chart
from explorer.views.evolution_figures import Axis, Counts, name_axis, period_axis
from explorer.views.part import Html, column, reveal
from explorer.views.session import Session
from explorer.wording import counted

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_SOURCES, MOST_LINES = 15, 5


@dataclass(frozen=True)
class Series:
    """A topic, and the result that counts it."""

    result: Evolution
    topic: Topic

    @property
    def name(self) -> str:
        return f"{self.topic.id}. {self.topic.label}" if self.topic.id else self.topic.label

    def by_source(self, sources: Sequence[str]) -> list[np.ndarray]:
        """The topic's documents and all documents, in each of these sources."""
        places = [self.result.sources.index(source) for source in sources]
        return [
            self.result.counts(one, by_period=False, by_source=True)[0, places] for one in (self.topic, None)
        ]


class TitledChart:
    """`behind(row, column)` gives the documents of a cell, or of a trace's point."""

    def __init__(self, session: Session) -> None:
        self.session, self.chart, self._title = session, Chart(self._open), Html()
        self.widget = column(self._title, self.chart, classes="ex-grow")

    def show(self, title: str, figure: Figure, behind: Callable[[int, int], Evidence]) -> None:
        self.chart.title, self._behind = title, behind
        self.chart.show(figure)
        self._title.write(Markup('<h3 class="ex-heading"><span>{}</span></h3>').format(title))

    def _open(self, trace: int, point: int | tuple[int, int]) -> None:
        found = self._behind(*point) if isinstance(point, tuple) else self._behind(trace, point)
        self.session.open(replace(found, words=(*found.words, *self.session.corpus.query_words)))


class Charts:
    """Set `as_share` and the `days` to draw (None for all), then draw. `notes` help to read the charts."""

    def __init__(self, session: Session) -> None:
        self.upper, self.lower = TitledChart(session), TitledChart(session)
        self.widget = column(self.upper.widget, self.lower.widget, classes="ex-grow")
        self.as_share = False
        self.days: range | None = None
        self.notes: dict[str, str] = {}

    def over_time(self, focus: Series, everything: Sequence[Series]) -> None:
        """One series as bars, above all the topics."""
        self._begin(upper=True, lower=bool(everything))

        def table(lines: Sequence[Series]) -> tuple[Counts, Callable[[int, int], Evidence]]:
            result = lines[0].result
            axis, shown = self._axis(result)
            counts = [result.counts(line.topic)[shown, 0] for line in lines]
            return (
                self._counts([line.name for line in lines], axis, counts, result.counts(None)[shown, 0]),
                lambda line, at: result.evidence(lines[line].topic, period=shown[at]),
            )

        if everything:
            counts, behind = table(everything)
            self.lower.show(f"All topics, by {_unit(focus)}", counts.heatmap(), behind)
        counts, behind = table([focus])
        colour = entities.topic_colour(focus.topic.id) if focus.topic.id else palette.MUTED
        self.upper.show(f"{focus.topic.label}, by {_unit(focus)}", counts.bars(colour), behind)

    def sources_over_time(self, focus: Series) -> None:
        """One series in each source and period."""
        self._begin(upper=True, lower=True)
        result, topic = focus.result, focus.topic
        axis, shown = self._axis(result)
        sizes = result.counts(topic, by_period=False, by_source=True)[0]
        # Among a few sources, one that says nothing on the topic is worth seeing.
        places = best(sizes + (len(sizes) <= MOST_SOURCES), MOST_SOURCES)
        sources = self._sources(result, places, "with most of these documents")
        cells = (result.counts(one, by_source=list(places))[shown].T for one in (topic, None))
        counts = self._counts(sources, axis, *cells)

        def behind(source: int, at: int) -> Evidence:
            return result.evidence(topic, period=shown[at], source=places[source])

        lines = counts.lines(entities.source_colours(self.upper.session.whole, sources[:MOST_LINES]))
        self.upper.show(f"Largest sources by {_unit(focus)}: {topic.label}", lines, behind)
        self.lower.show(f"Each source by {_unit(focus)}: {topic.label}", counts.heatmap(), behind)

    def by_source(self, lines: Sequence[Series]) -> None:
        """Each series in each source."""
        self._begin(upper=False, lower=True)
        result = lines[-1].result
        sources = self._sources(result, range(len(result.sources))[:MOST_SOURCES], "largest")
        cells = zip(*(line.by_source(sources) for line in lines), strict=True)
        counts = self._counts([line.name for line in lines], name_axis(sources), *cells)

        def behind(line: int, at: int) -> Evidence:
            result = lines[line].result
            return result.evidence(lines[line].topic, source=result.sources.index(sources[at]))

        self.lower.show("Topics by source", counts.heatmap(), behind)

    def _begin(self, *, upper: bool, lower: bool) -> None:
        self.notes = {}
        reveal(self.upper.widget, upper)
        reveal(self.lower.widget, lower)

    def _counts(self, names: Sequence[str], axis: Axis, counts: Any, totals: Any) -> Counts:
        table = Counts(
            names, axis, np.array(counts), np.broadcast_to(totals, np.shape(counts)), self.as_share
        )
        if table.thin.any():
            self.notes["thin"] = f"Hollow, pale, dotted or bracketed: under {THIN} documents in all."
        return table

    def _sources(self, result: Evolution, places: Collection[int], which: str) -> list[str]:
        if len(result.sources) > MOST_SOURCES:
            present = np.count_nonzero(result.corpus.source_sizes[:-1])
            self.notes["sources"] = f"Of {present:,} sources, these are the {len(places)} {which}."
        return [result.sources[place] for place in places]

    def _axis(self, result: Evolution) -> tuple[Axis, range]:
        assert result.periods
        totals, starts = result.counts(None)[:, 0], result.periods.starts
        shown = range(len(totals))
        if self.days:
            shown = range(*np.searchsorted(starts[:-1], [self.days.start, self.days.stop])) or shown
        axis = period_axis(result.periods, shown)
        if strays := int(totals.sum() - totals[shown].sum()):
            self.notes["strays"] = f"Not drawn: {counted(strays)} on stray dates (see More options)."
        if partial := [
            label for label, is_partial in zip(axis.labels, axis.partial, strict=True) if is_partial
        ]:
            self.notes["partial"] = f"Partly covered: {' and '.join(partial)}."
        return axis, shown


def _unit(series: Series) -> str:
    assert series.result.periods
    return series.result.periods.unit
