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
from explorer.views.part import Choice, Html, reveal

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
            partial, hint = self._group_by_source() if by_source else self._group_by_period()
        except InputError as error:  # said here, so that the way back to the other views stays on the page
            reveal(self.chart, False)
            return self._hint.write(str(error))
        counts = result.counts(self._groups, len(self._labels))
        totals = counts.sum(axis=0)
        is_pale = (partial | (totals < THIN)) & (totals > 0)
        labels = [chart.plain(label) for label in self._labels]
        names = [*map(chart.plain, result.names), "Unassigned"]
        colours = [*map(palette.colour, range(len(result.names))), palette.LINE]
        along, across = ("y", "x") if by_source else ("x", "y")
        traces = [
            {
                "type": "bar",
                "name": name,
                "orientation": "h" if by_source else "v",
                along: labels,
                across: (row / np.maximum(totals, 1)).tolist(),
                "customdata": np.column_stack([row, totals]).tolist(),
                "marker": {"color": colour, "opacity": np.where(is_pale, 0.45, 1).tolist()},
                "hovertemplate": f"{name}, %{{{along}}}: %{{{across}:.1%}}"
                " (%{customdata[0]:,} of %{customdata[1]:,})<extra></extra>",
            }
            for name, colour, row in zip(names, colours, counts, strict=True)
        ]
        axes = {
            f"{along}axis": {
                "type": "category",
                "autorange": "reversed" if by_source else True,
                "nticks": 26,
            },
            f"{across}axis": {"tickformat": ".0%", "range": [0, 1], "title": {"text": "Share of documents"}},
        }
        reveal(self.chart)
        self.chart.show(chart.figure(*traces, barmode="stack", legend={"traceorder": "normal"}, **axes))
        few = f"fewer than {THIN} documents"
        pale = f"Pale bars have {few}{'' if by_source else ' or cover only a part of their period'}."
        return self._hint.write(f"{hint} {pale if is_pale.any() else ''}")

    def _group_by_period(self) -> tuple[np.ndarray, str]:
        corpus = self._result.corpus
        cut = periods(corpus, fitting_unit(corpus) if self.period.value == "auto" else self.period.value)
        self._groups, self._labels, self.chart.title = cut.of_rows, cut.labels, f"Categories by {cut.unit}"
        undated = np.count_nonzero(cut.of_rows[corpus.rows] < 0)
        return cut.partial, f"Left out for lack of a date: {undated:,}." if undated else ""

    def _group_by_source(self) -> tuple[np.ndarray, str]:
        corpus, index = self._result.corpus, self._result.corpus.index
        sizes = np.bincount(index.source_ids[corpus.rows] + 1, minlength=len(index.sources) + 1)[1:]
        if not len(shown := best(sizes, MOST_SOURCES)):
            raise InputError("No selected document has a source. This view needs a source column.")
        places = np.full(len(sizes) + 1, -1)
        places[shown] = np.arange(len(shown))
        self._groups, self._labels = places[index.source_ids], [index.sources[source] for source in shown]
        self.chart.title, present = "Categories by source", np.count_nonzero(sizes)
        hint = f"The {len(shown)} largest of {present:,} sources." if present > len(shown) else ""
        return np.zeros(len(shown), bool), hint

    def _clicked(self, trace: int, point: int) -> None:
        name = [*self._result.names, None][trace]
        self._on_open(self._result.evidence(name, among=self._groups == point, label=self._labels[point]))
