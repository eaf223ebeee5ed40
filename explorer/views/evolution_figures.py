"""The Evolution tab's charts. Each draws counts against the totals that they are a share of."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.corpus.periods import Periods, as_date
from explorer.errors import InputError
from explorer.methods.evolution import THIN, Evolution
from explorer.views import chart, palette
from explorer.wording import percent, shortened

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MOST_TICKS, MOST_NUMBERED_COLUMNS, LONGEST_NAME = 9, 15, 28
MOST_PERIODS = 1_000
TICK_STEPS = {
    "day": (1, 2, 7, 14, 28, 56, 112),
    "week": (1, 2, 4, 8, 13, 26, 52, 156),
    "month": (1, 2, 3, 6, 12, 24, 60, 120),
    "year": (1, 2, 5, 10, 20, 50, 200),
}
STRAY_SHARE = 0.1  # of the documents, the most that may lie outside the dates on view


@dataclass(frozen=True)
class Axis:
    """Labelled columns, and which of them are partial periods."""

    labels: list[str]
    ticks: dict[str, str]
    partial: Sequence[bool]

    @property
    def layout(self) -> dict[str, Any]:
        ticks = {"tickvals": list(self.ticks), "ticktext": list(self.ticks.values())}
        return {"type": "category", "range": [-0.5, len(self.labels) - 0.5], "showgrid": False, **ticks}

    @property
    def shading(self) -> list[dict[str, Any]]:
        """A dotted frame around each partial period."""
        frame = {
            "type": "rect",
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"width": 1, "dash": "dot", "color": palette.MUTED},
        }
        return [frame | {"x0": at - 0.5, "x1": at + 0.5} for at in np.flatnonzero(self.partial).tolist()]


def _tick(text: str, length: int) -> str:
    return chart.plain(shortened(text, length))


def busy_periods(totals: np.ndarray) -> range:
    """The periods that hold nearly all documents, if a few stray dates would leave much of a chart empty."""
    ends = [STRAY_SHARE / 2, 1 - STRAY_SHARE / 2]
    first, last = np.searchsorted(np.cumsum(totals) / totals.sum(), ends, "right")
    # Periods beyond those are stray only if they are much emptier than the others.
    filled = np.flatnonzero(totals >= totals[first : last + 1].mean() / 10)
    first, last = min(first, filled[0]), max(last, filled[-1])
    return range(len(totals)) if len(totals) <= 1.5 * max(last + 1 - first, 6) else range(first, last + 1)


def busy_days(result: Evolution) -> range | None:
    if not result.periods:
        return None
    busy = busy_periods(result.counts(None)[:, 0])
    return range(result.periods.starts[busy.start], result.periods.starts[busy.stop])


def period_axis(periods: Periods, shown: range) -> Axis:
    if len(shown) > MOST_PERIODS:
        raise InputError(f"That is {len(shown):,} {periods.unit}s. Choose a longer period or fewer dates.")
    spelling = {"day": "{0.day} {0:%b}<br>{0.year}", "month": "{0:%b}<br>{0.year}", "year": "{0.year}"}
    # Months are ticked from January and years from a round one.
    first = as_date(periods.starts[0])
    offset = {"month": first.month - 1, "year": first.year}.get(periods.unit, -shown.start)
    step = next(step for step in TICK_STEPS[periods.unit] if len(shown) <= step * MOST_TICKS)
    ticked = [at for at in shown if (at + offset) % step == 0]
    pattern = spelling.get(periods.unit, spelling["day"])
    ticks = {periods.labels[at]: pattern.format(as_date(periods.starts[at])) for at in ticked}
    return Axis(
        [periods.labels[at] for at in shown], ticks, periods.partial[shown.start : shown.stop].tolist()
    )


def name_axis(names: Sequence[str], length: int = 20) -> Axis:
    labels = [chart.plain(name) for name in names]
    return Axis(
        labels,
        {label: _tick(name, length) for label, name in zip(labels, names, strict=True)},
        [False] * len(names),
    )


@dataclass(frozen=True)
class Counts:
    """A table of named rows by the columns of an axis. `totals` are what each count is a share of."""

    names: Sequence[str]
    axis: Axis
    counts: np.ndarray
    totals: np.ndarray
    as_share: bool

    @property
    def values(self) -> list[list[float | None]]:
        """What is drawn. An empty cell has no share."""
        if not self.as_share:
            return self.counts.tolist()
        return np.where(self.totals > 0, self.counts / np.maximum(self.totals, 1), np.array(None)).tolist()

    @property
    def pairs(self) -> np.ndarray:
        """Each cell's count and total, which an exported table lists beside what is drawn."""
        return np.stack([self.counts, self.totals], axis=-1)

    @property
    def thin(self) -> np.ndarray:
        """The shares that rest on too few documents."""
        return (self.totals > 0) & (self.totals < THIN) & self.as_share

    @property
    def tips(self) -> list[list[str]]:
        def tip(row: int, column: int) -> str:
            count, total = int(self.counts[row, column]), int(self.totals[row, column])
            return (
                f"<b>{chart.plain(self.names[row])}</b><br>{self.axis.labels[column]}"
                + " (partial)" * self.axis.partial[column]
                + (
                    f"<br>{count:,} of {total:,} documents, {count / total:.1%}"
                    if total
                    else "<br>No documents"
                )
                + "<br>Too few for the share to say much" * bool(thin[row, column])
            )

        thin = self.thin
        return [
            [tip(row, column) for column in range(len(self.axis.labels))] for row in range(len(self.names))
        ]

    def bars(self, colour: str) -> Figure:
        """The first row, with partial periods hatched and thin ones pale."""
        marker = {
            "color": colour,
            "opacity": np.where(self.thin[0], 0.4, 1).tolist(),
            "pattern": {"shape": ["/" * partial for partial in self.axis.partial], "solidity": 0.45},
        }
        return self._figure(
            [self._trace(0, self.values, self.tips) | {"type": "bar", "marker": marker}], bargap=0.15
        )

    def lines(self, colours: Sequence[str]) -> Figure:
        """A line for each of the first rows, with hollow marks where a share is thin."""
        values, tips, traces = self.values, self.tips, []
        for row, colour in enumerate(colours):
            size = 7 if len(self.axis.labels) < 40 else 5
            marker = {"size": size, "symbol": np.where(self.thin[row], "circle-open", "circle").tolist()}
            look = {
                "type": "scatter",
                "mode": "lines+markers",
                "line": {"color": colour, "width": 2},
                "marker": marker,
                "cliponaxis": False,
            }
            traces.append(self._trace(row, values, tips) | look)
        return self._figure(traces, showlegend=True, shapes=self.axis.shading)

    def heatmap(self) -> Figure:
        """Every cell. The colours are set by the cells that are not thin, and tell small values apart."""
        values, thin = self.values, self.thin
        numbers = np.array(values, float)
        sound = np.nan_to_num(numbers[~thin]).max(initial=0) or np.nan_to_num(numbers).max(initial=0) or 1
        text = [list(map(self._cell_text, *line)) for line in zip(values, thin.tolist(), strict=True)]
        rows = name_axis(self.names, LONGEST_NAME)
        trace = {
            "type": "heatmap",
            "x": self.axis.labels,
            "y": rows.labels,
            "z": values,
            "zmin": 0,
            "zmax": float(sound),
            "colorscale": list(zip((0, 0.15, 0.55, 1), palette.HEAT, strict=True)),
            "colorbar": {
                "thickness": 8,
                "outlinewidth": 0,
                "xpad": 6,
                "tickformat": ".0%" if self.as_share else ",d",
                "nticks": 5 if self.as_share else min(5, int(sound)),  # never half a document
            },
            "xgap": int(len(self.axis.labels) < 120),
            "ygap": 1,
            "text": text,
            "texttemplate": "%{text}" if any(map(any, text)) else None,
            "textfont": {"size": 11},
            "customdata": self.pairs.tolist(),
            "hovertext": self.tips,
            "hoverinfo": "text",
        }
        return chart.figure(
            trace,
            xaxis=self.axis.layout,
            yaxis=rows.layout | {"range": [len(self.names) - 0.5, -0.5]},
            shapes=self.axis.shading,
            margin={"t": 4},
        )

    def _cell_text(self, value: float | None, is_thin: bool) -> str:
        if not value or len(self.axis.labels) > MOST_NUMBERED_COLUMNS:
            return "·" * is_thin
        number = chart.plain(percent(value)) if self.as_share else f"{value:,}"
        return f"({number})" if is_thin else number

    def _trace(self, row: int, values: list[list[float | None]], tips: list[list[str]]) -> dict[str, Any]:
        return {
            "name": _tick(self.names[row], LONGEST_NAME),
            "meta": chart.plain(self.names[row]),  # the whole name, for an export
            "x": self.axis.labels,
            "y": values[row],
            "customdata": self.pairs[row].tolist(),
            "hovertext": tips[row],
            "hoverinfo": "text",
        }

    def _figure(self, traces: list[dict[str, Any]], **layout: Any) -> Figure:
        scale = {
            "rangemode": "tozero",
            "title": {"text": "Share of documents" if self.as_share else "Documents"},
        }
        if self.as_share:
            scale["tickformat"] = ".1~%"
        elif self.counts.max(initial=0) < 6:
            scale["dtick"] = "1"
        return chart.figure(*traces, xaxis=self.axis.layout, yaxis=scale, margin={"t": 8}, **layout)
