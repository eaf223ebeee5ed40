"""Each category's share of the documents, period by period or source by source."""

from collections.abc import Callable

import ipywidgets as widgets
import numpy as np

from explorer.arrays import best
from explorer.corpus.evidence import Evidence
from explorer.corpus.periods import PERIODS, fitting_unit, periods
from explorer.errors import InputError
from explorer.methods.categories import Categories
from explorer.methods.evolution import THIN
from explorer.views import chart, palette
from explorer.views.evolution_figures import LONGEST_NAME, Axis, busy_periods, name_axis, period_axis
from explorer.views.part import Choice, Html, reveal
from explorer.wording import counted

MOST_SOURCES = 24


class Shares(widgets.Box):
    """Stacked bars, with the unassigned on top. A click opens the documents of one piece."""

    def __init__(self, on_open: Callable[[Evidence], object]) -> None:
        units = {"Fitting": "auto"} | {unit.capitalize(): unit for unit in PERIODS}
        self.period = Choice(units, description="Period")
        self.chart, self._hint, self._on_open = chart.Chart(self._clicked), Html(classes="ex-hint"), on_open
        super().__init__([self.period, self.chart, self._hint], _dom_classes=("ex-column", "ex-grow"))

    def show(self, result: Categories, *, by_source: bool) -> None:
        self._result = result
        reveal(self.period, not by_source)
        try:
            axis, hint = self._group_by_source() if by_source else self._group_by_period()
        except InputError as error:  # said here, so that the way back to the other views stays on the page
            reveal(self.chart, False)
            return self._hint.write(str(error))
        counts = result.counts(self._groups, len(self._labels))
        totals = counts.sum(axis=0)
        is_pale = (np.array(axis.partial) | (totals < THIN)) & (totals > 0)
        names = [*map(chart.plain, result.names), "Unassigned"]
        colours = [*map(palette.colour, range(len(result.names))), palette.LINE]
        along, across = ("y", "x") if by_source else ("x", "y")
        traces = [
            {
                "type": "bar",
                "name": name,
                "orientation": "h" if by_source else "v",
                along: axis.labels,
                across: (row / np.maximum(totals, 1)).tolist(),
                "customdata": np.column_stack([row, totals]).tolist(),
                "marker": {"color": colour, "opacity": np.where(is_pale, 0.45, 1).tolist()},
                "hovertemplate": f"{name}, %{{{along}}}: %{{{across}:.1%}}"
                " (%{customdata[0]:,} of %{customdata[1]:,})<extra></extra>",
            }
            for name, colour, row in zip(names, colours, counts, strict=True)
        ]
        axes = {
            f"{along}axis": axis.layout | ({"range": axis.layout["range"][::-1]} if by_source else {}),
            f"{across}axis": {"tickformat": ".0%", "range": [0, 1], "title": {"text": "Share of documents"}},
        }
        reveal(self.chart)
        self.chart.show(
            chart.figure(*traces, barmode="stack", legend={"traceorder": "normal"}, margin={"r": 20}, **axes)
        )
        few = f"fewer than {THIN} documents"
        pale = f"Pale bars have {few}{'' if by_source else ' or cover only a part of their period'}."
        return self._hint.write(f"{hint} {pale if is_pale.any() else ''}")

    def _group_by_period(self) -> tuple[Axis, str]:
        corpus, is_fitting = self._result.corpus, self.period.value == "auto"
        cut = periods(corpus, fitting_unit(corpus) if is_fitting else self.period.value)
        totals = np.bincount(cut.of_rows[cut.of_rows >= 0])
        shown = busy_periods(totals) if is_fitting else range(len(totals))
        axis = period_axis(cut, shown)
        self._groups = np.where(cut.of_rows < shown.stop, cut.of_rows - shown.start, -1)
        self._labels, self.chart.title = axis.labels, f"Categories by {cut.unit}"
        undated, strays = len(corpus) - totals.sum(), totals.sum() - totals[shown].sum()
        hints = (
            f"Left out for lack of a date: {undated:,}." * bool(undated),
            f"Not drawn: {counted(strays)} on stray dates (choose a period to see them)." * bool(strays),
        )
        return axis, " ".join(filter(None, hints))

    def _group_by_source(self) -> tuple[Axis, str]:
        index, sizes = self._result.corpus.index, self._result.corpus.source_sizes[:-1]
        if not len(shown := best(sizes, MOST_SOURCES)):
            raise InputError("No selected document has a source. This view needs a source column.")
        places = np.full(len(sizes) + 1, -1)
        places[shown] = np.arange(len(shown))
        self._groups, self._labels = places[index.source_ids], [index.sources[source] for source in shown]
        self.chart.title, present = "Categories by source", np.count_nonzero(sizes)
        hint = f"The {len(shown)} largest of {present:,} sources." if present > len(shown) else ""
        return name_axis(self._labels, LONGEST_NAME), hint

    def _clicked(self, trace: int, point: int) -> None:
        name = [*self._result.names, None][trace]
        self._on_open(self._result.evidence(name, among=self._groups == point, label=self._labels[point]))
