"""The page's Plotly charts, drawn again by matplotlib: Plotly itself needs a browser to write an image.

Covers what the tabs use: bars, lines and heatmaps on one pair of axes, with error bars, shapes and notes.
"""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import FuncFormatter, MaxNLocator

from explorer.export.figures import MARGIN, TITLE_HEIGHT, Item, Links, Picture, titled
from explorer.export.graphs import xml_safe
from explorer.export.tables import table_of
from explorer.wording import shortened

WIDTH, HEIGHT, ROW_HEIGHT, LONGEST_TICK = 730, 320, 21, 40
DASHES = {"dot": ":", "dash": "--"}


def _text(markup: Any, line_break: str = "\n") -> str:
    """Plotly's markup as the plain text that it shows."""
    lines = (re.sub(r"</?\w+>", "", line) for line in str(markup or "").split("<br>"))
    return line_break.join(xml_safe(html.unescape(line)) for line in lines)


def _each(value: Any, point: int | tuple[int, int], usual: Any = None) -> Any:
    """A setting that is given once, or for each point or cell."""
    for at in point if isinstance(point, tuple) else [point]:
        value = value[at] if isinstance(value, tuple | list | np.ndarray) else value
    return usual if value is None else value


def _is_lying(trace: Any) -> bool:
    return trace.type == "bar" and trace.orientation == "h"


def _formatter(pattern: str | None) -> Any:
    return FuncFormatter(lambda x, _: f"{100 * x:.6g}%" if "%" in (pattern or "") else f"{x:,.10g}")


@dataclass(frozen=True)
class ChartPicture(Picture):
    title: str
    figure: Any  # Plotly's
    size = (WIDTH, HEIGHT)  # a chart with many rows is taller

    def texts(self) -> Iterable[str]:
        names = (trace.name for trace in self.figure.data)
        return map(_text, [*self._categories["x"], *self._categories["y"], *names])

    def items(self) -> list[Item]:
        return [(number, point) for number, point, _, _, value in self._points() if value]

    def numbers(self) -> pl.DataFrame:
        """A row for each bar, mark or cell, with its hover text as a note."""
        records = []
        for number, point, series, place, value in self._points():
            trace = self.figure.data[number]
            label = _text(place) if isinstance(place, str) else place
            record = {"series": _text(trace.meta or series) or self.title, "label": label, "value": value}
            if trace.type == "bar" and trace.error_x.array is not None:
                record |= {
                    "low": value - trace.error_x.arrayminus[point],
                    "high": value + trace.error_x.array[point],
                }
            if trace.customdata is not None:
                record |= dict(zip(("documents", "total"), _each(trace.customdata, point), strict=False))
            if (notes := trace.hovertext or trace.text) is not None:
                record["note"] = _text(_each(notes, point), "; ")
            records.append(record)
        return table_of(records).with_columns(pl.col(pl.Float64).round(12))

    def draw(self, links: Links) -> Figure:
        height = max(HEIGHT, ROW_HEIGHT * len(self._categories["y"]) + 120)
        figure = titled(
            _text(self.figure.layout.title.text) or self.title, WIDTH, height, layout="constrained"
        )
        room = (MARGIN / WIDTH, 0.01, 1 - 2 * MARGIN / WIDTH, 0.99 - TITLE_HEIGHT / height)
        figure.get_layout_engine().set(rect=room)  # type: ignore[union-attr, call-arg]
        axes, keys, stacks = figure.add_subplot(), [], dict[Any, float]()
        for number, trace in enumerate(self.figure.data):
            own = {item[1]: link for item, link in links.items() if item[0] == number}
            if trace.type == "heatmap":
                self._heatmap(axes, trace, own)
                continue
            below = stacks if self.figure.layout.barmode == "stack" else {}
            key = self._bars(axes, trace, own, below) if trace.type == "bar" else self._line(axes, trace, own)
            if trace.name and trace.showlegend is not False and len(trace.x):
                keys.append((key, shortened(_text(trace.name), LONGEST_TICK)))
        axes.autoscale_view()
        for name in "xy":
            self._axis(axes, name)
        self._marks(axes)
        if caption := self._caption:
            figure.supxlabel(caption, x=MARGIN / WIDTH, ha="left", size=9, color="0.35")
        if keys and (self.figure.layout.showlegend or len(self.figure.data) > 1):
            widths = [48 + 6 * len(name) for _, name in keys]
            across = len(keys) if sum(widths) < 0.9 * WIDTH else max(1, int(0.85 * WIDTH) // max(widths))
            handles, names = zip(*keys, strict=True)
            corner = (0, 1 + 0.06 * bool(self.figure.layout.annotations))
            axes.legend(
                handles, names, loc="lower left", bbox_to_anchor=corner, ncols=across, borderaxespad=0
            )
        return figure

    @property
    def _caption(self) -> str:
        """What the tabs mean by their marks, for a reader who has only the figure."""
        markers = [trace.marker.to_plotly_json() for trace in self.figure.data if trace.type != "heatmap"]
        frames = (shape.type == "rect" and shape.line.dash for shape in self.figure.layout.shapes)
        meanings = {
            "Hatched: a partly covered period.": any(
                any(m.get("pattern", {}).get("shape", ())) for m in markers
            ),
            "Dotted frame: a partly covered period.": any(frames),
            "Pale: too little to go by.": any(np.min(m.get("opacity", 1), initial=1) < 1 for m in markers),
            "Hollow: too little to go by.": any("circle-open" in m.get("symbol", ()) for m in markers),
        }
        return " ".join(meaning for meaning, is_used in meanings.items() if is_used)

    def _points(self) -> Iterator[tuple[int, Any, Any, Any, Any]]:
        """Each point's trace, position in it, series, place and value."""
        for number, trace in enumerate(self.figure.data):
            if trace.type == "heatmap":
                for row, values in enumerate(trace.z):
                    for column, value in enumerate(values):
                        yield number, (row, column), trace.y[row], trace.x[column], value
            else:
                places, values = (trace.y, trace.x) if _is_lying(trace) else (trace.x, trace.y)
                for point, (place, value) in enumerate(zip(places, values, strict=True)):
                    yield number, point, trace.name, place, value

    @cached_property
    def _categories(self) -> dict[str, dict[str, int]]:
        """For each axis, the position of each of its names. An axis of numbers has none."""
        found: dict[str, dict[str, int]] = {"x": {}, "y": {}}
        for name, places in found.items():
            for value in (value for trace in self.figure.data for value in trace[name]):
                if isinstance(value, str):
                    places.setdefault(value, len(places))
        return found

    def _at(self, trace: Any, name: str) -> np.ndarray:
        return np.array([self._categories[name].get(value, value) for value in trace[name]], float)

    def _bars(self, axes: Axes, trace: Any, links: dict, stacks: dict[Any, float]) -> Patch:
        is_lying, marker = _is_lying(trace), trace.marker
        places, sizes = (self._at(trace, name) for name in ("yx" if is_lying else "xy"))
        colour = self.figure.layout.template.layout.colorway[0]
        for at in np.flatnonzero(np.nan_to_num(sizes)).tolist():
            base = stacks.get(places[at], 0)
            stacks[places[at]] = base + sizes[at]
            corner, shape = (places[at] - 0.42, base), (0.84, sizes[at])
            bar = Rectangle(
                *((corner[::-1], *shape[::-1]) if is_lying else (corner, *shape)),
                facecolor=to_rgba(colour := _each(marker.color, at, colour), _each(marker.opacity, at, 1)),
                edgecolor="white",
                linewidth=0,
                hatch="///" * bool(_each(marker.pattern.shape, at)),
                url=links.get(at),
            )
            (bar.sticky_edges.x if is_lying else bar.sticky_edges.y).append(0)
            axes.add_patch(bar)
            if is_lying and (note := _text(_each(trace.text, at))):
                axes.annotate(
                    note, (sizes[at], places[at]), (4, 0), textcoords="offset points", va="center", size=9
                )
        if is_lying and trace.error_x.array is not None and len(sizes):
            spread = (trace.error_x.arrayminus, trace.error_x.array)
            axes.errorbar(sizes, places, xerr=spread, fmt="none", ecolor="0.1", elinewidth=1, capsize=2)
        return Patch(facecolor=colour)

    def _line(self, axes: Axes, trace: Any, links: dict) -> Line2D:
        x, y, marker = self._at(trace, "x"), self._at(trace, "y"), trace.marker
        colour = trace.line.color or self.figure.layout.template.layout.colorway[0]
        steps = "steps-mid" if trace.line.shape == "hvh" else "default"
        look: dict[str, Any] = {
            "lw": trace.line.width or 2,
            "ls": DASHES.get(trace.line.dash, "-"),
            "drawstyle": steps,
        }
        [line] = axes.plot(x, y, color=colour, **look)
        if "markers" in (trace.mode or "markers") and (points := np.flatnonzero(~np.isnan(y)).tolist()):
            rims = [_each(marker.color, at, colour) for at in points]
            hollow = ("open" in _each(marker.symbol, at, "") for at in points)
            faces = ["white" if is_hollow else rim for is_hollow, rim in zip(hollow, rims, strict=True)]
            size = (marker.size or 6) ** 2 * 0.8
            dots = axes.scatter(x[points], y[points], size, faces, edgecolors=rims, zorder=3, clip_on=False)
            dots.set_urls([links.get(at) for at in points])
        return line

    def _heatmap(self, axes: Axes, trace: Any, links: dict) -> None:
        values = np.array(trace.z, float)
        filled = [(row, column) for row, column in np.argwhere(~np.isnan(values)).tolist()]
        square = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        scale = Normalize(trace.zmin, trace.zmax)
        cells = PolyCollection(
            [square + (column, row) for row, column in filled],
            array=values[~np.isnan(values)],
            cmap=LinearSegmentedColormap.from_list("", trace.colorscale),
            norm=scale,
            edgecolors="white",
            linewidths=trace.xgap or 0,
        )
        cells.set_urls([links.get(cell) for cell in filled] or [None])
        axes.add_collection(cells)
        for row, column in filled if trace.texttemplate else ():
            if text := _text(trace.text[row][column]):
                ink = "white" if scale(values[row, column]) > 0.4 else "0.1"
                link = links.get((row, column))
                axes.text(column, row, text, ha="center", va="center", size=9, color=ink, url=link)
        pattern = trace.colorbar.tickformat
        ticks = MaxNLocator(5, integer="%" not in (pattern or ""), steps=[1, 2, 5, 10])
        bar = axes.figure.colorbar(cells, format=_formatter(pattern), ticks=ticks, aspect=35, pad=0.015)
        bar.solids.set_rasterized(False)  # type: ignore[union-attr]
        bar.solids.set_edgecolor("face")  # type: ignore[union-attr]
        bar.ax.set_frame_on(False)
        bar.ax.tick_params(length=0, labelsize=10)

    def _axis(self, axes: Axes, name: str) -> None:
        given, places = self.figure.layout[f"{name}axis"], self._categories[name]
        axis, set_limits = (axes.xaxis, axes.set_xlim) if name == "x" else (axes.yaxis, axes.set_ylim)
        if given.range:
            set_limits(given.range)
        elif places:
            set_limits(-0.5, len(places) - 0.5)
        elif given.rangemode == "tozero":
            set_limits(0)
        if given.autorange == "reversed":
            axis.set_inverted(True)
        if places:
            most = len(places) if name == "y" else min(given.nticks or 12, 12)
            ticks = given.tickvals or list(places)[:: -(-len(places) // most)]
            labels = [shortened(_text(label), LONGEST_TICK) for label in given.ticktext or ticks]
            widest = max(len(line) for label in labels for line in label.split("\n"))
            room = WIDTH * (0.6 if self._categories["y"] else 0.85)
            is_crowded = name == "x" and 6.5 * widest * len(labels) > room
            slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
            axis.set_ticks([places[tick] for tick in ticks], labels, **slant)  # type: ignore[arg-type]
        else:
            is_whole = all(
                isinstance(value, int | None) for trace in self.figure.data for value in trace[name]
            )
            axis.set_major_locator(MaxNLocator(6, integer=is_whole, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(_formatter(given.tickformat))
            axis.grid(color="0.92")
        axis.set_label_text(_text(given.title.text), color="0.35", size=10)
        axes.set_axisbelow(True)
        axes.tick_params(length=0, pad=5, labelsize=10)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[:].set_color("0.85")

    def _marks(self, axes: Axes) -> None:
        """Shapes and notes, which span the chart's height or stand above it."""
        for shape in self.figure.layout.shapes:
            look = {"lw": shape.line.width, "ls": DASHES.get(shape.line.dash, "-")}
            if shape.type == "line":
                axes.axvline(shape.x0, color=shape.line.color, **look)
            else:
                fill = to_rgba(shape.fillcolor or "none", shape.opacity)
                axes.axvspan(
                    shape.x0,
                    shape.x1,
                    fc=fill,
                    ec=shape.line.color,
                    zorder=0 if shape.fillcolor else 2,
                    **look,
                )
        for note in self.figure.layout.annotations:
            side = note.xanchor if note.xanchor in ("left", "right") else "center"
            shift = ({"left": 4, "right": -4}.get(side, 0), 3)
            axes.annotate(
                _text(note.text),
                (note.x, 1),
                shift,
                ("data", "axes fraction"),
                "offset points",
                ha=side,
                size=10,
            )
