"""Networks and clouds as SVG and PNG, drawn by matplotlib where the page drew them.

One pixel of the page is one point of the figure. SVG keeps its text as text.
"""

import io
import threading
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
import networkx as nx
import polars as pl
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from explorer.export.graphs import xml_safe
from explorer.wording import shortened

Item = tuple[Hashable, ...]  # what a click reports: a node, an edge's ends, a word, or a trace and a point
Links = Mapping[Item, str]

DOTS_PER_INCH = 300
MARGIN, TITLE_HEIGHT, LEGEND_HEIGHT = 10, 26, 20
MARKERS = {"diamond": "D", "round-rectangle": "s", "rectangle": "s", "triangle": "^"}
STYLE = {
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 11,
    "text.color": "0.1",
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "explorer",
    "legend.frameon": False,
    "legend.fontsize": 10,
}
_STYLING = threading.Lock()  # matplotlib's style belongs to the whole process


class Picture:
    """A figure as the page showed it, apart from its widget."""

    title: str
    size: tuple[float, float]  # without its margins

    def texts(self) -> Iterable[str]:
        raise NotImplementedError

    def items(self) -> list[Item]:
        """The parts that can be clicked."""
        raise NotImplementedError

    def numbers(self) -> pl.DataFrame:
        """What is drawn, as a table."""
        raise NotImplementedError

    def draw(self, links: Links) -> Figure:
        raise NotImplementedError

    def svg(self, links: Links | None = None) -> bytes:
        """`links` makes items lead somewhere."""
        content = self._file(
            "svg", links or {}, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
        )
        return content[content.index(b"<svg") :]

    def png(self) -> bytes:
        return self._file("png", {}, dpi=DOTS_PER_INCH)

    @property
    def lacking(self) -> str:
        """A warning, if the PNG will have boxes in place of letters."""
        letters = " ".join(sorted(self._fonts()[1])[:8])
        return letters and f"No installed font has {letters}, so the PNG shows boxes. The SVG keeps the text."

    def _file(self, form: str, links: Links, **options: Any) -> bytes:
        output = io.BytesIO()
        style = STYLE | {"font.family": ["sans-serif", *self._fonts()[0]]}
        with _STYLING, matplotlib.style.context(["default", style]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.draw(links).savefig(output, format=form, **options)
        return output.getvalue()

    def _fonts(self) -> tuple[list[str], set[str]]:
        """The installed fonts that have the letters that the usual one lacks, and the letters that none has."""

        def absent(letters: set[str], family: str) -> set[str]:
            font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[family])))
            return {letter for letter in letters if not font.get_char_index(ord(letter))}

        letters, families = absent(set(xml_safe(" ".join([self.title, *self.texts()]))), "DejaVu Sans"), []
        fonts = font_manager.fontManager.ttflist
        installed = {f.name for f in fonts if (f.weight, f.style, f.stretch) == (400, "normal", "normal")}
        for family in sorted(installed, key=lambda name: ("Sans" not in name, name)):
            if letters and "Last Resort" not in family and (left := absent(letters, family)) != letters:
                letters = left
                families.append(family)
        return families, letters


def titled(title: str, width: float, height: float, **options: Any) -> Figure:
    """An empty figure of so many points. A long title is set smaller, and then cut."""
    figure, title = Figure((width / 72, height / 72), **options), xml_safe(title)
    room = (width - 2 * MARGIN) / 0.62  # a bold letter is about 0.62 of its size wide
    size = min(13, max(9, room / max(len(title), 1)))
    title = shortened(title, int((room + 1) / size))
    figure.text(MARGIN / width, 1 - MARGIN / height, title, size=size, weight="bold", va="top")
    return figure


def _canvas(title: str, size: tuple[float, float], below: int = 0) -> Axes:
    """Axes whose units are the page's pixels, counted from the top left."""
    above = MARGIN + TITLE_HEIGHT * bool(title)
    axes = titled(title, size[0] + 2 * MARGIN, size[1] + above + below + MARGIN).add_axes((0, 0, 1, 1))
    axes.set(xlim=(-MARGIN, size[0] + MARGIN), ylim=(size[1] + below + MARGIN, -above))
    axes.set_axis_off()
    return axes


@dataclass(frozen=True)
class CloudPicture(Picture):
    """Each word has `word`, `text`, `weight`, `size`, `colour`, and the `x` and `y` of its baseline's start."""

    title: str
    words: Sequence[Any]
    size: tuple[float, float]

    def texts(self) -> Iterable[str]:
        return (word.text for word in self.words)

    def items(self) -> list[Item]:
        return [(word.word,) for word in self.words]

    def numbers(self) -> pl.DataFrame:
        return pl.DataFrame(
            [(word.word, word.weight) for word in self.words], ["word", "weight"], orient="row"
        )

    def draw(self, links: Links) -> Figure:
        axes = _canvas(self.title, self.size)
        for word in self.words:
            link = links.get((word.word,))
            axes.text(word.x, word.y, xml_safe(word.text), size=word.size, color=word.colour, url=link)
        return axes.get_figure(root=True)  # type: ignore[return-value]


@dataclass(frozen=True)
class NetworkPicture(Picture):
    """Nodes have `x`, `y`, `diameter`, `colour`, `shape` and `drawn_label`; edges `width`, `colour` and `dashed`."""

    title: str
    graph: nx.Graph
    size: tuple[float, float]
    legend: Mapping[str, str]

    def texts(self) -> Iterable[str]:
        return [*self.legend, *(label for _, label in self.graph.nodes(data="drawn_label"))]

    def items(self) -> list[Item]:
        return [*((node,) for node in self.graph), *self.graph.edges]

    def numbers(self) -> pl.DataFrame:
        names = dict(self.graph.nodes(data="label"))
        edges = self.graph.edges(data="weight", default=1)
        rows = [(names[one], names[other], float(weight)) for one, other, weight in edges]
        return pl.DataFrame(rows, ["from", "to", "weight"], orient="row")

    def draw(self, links: Links) -> Figure:
        axes, edges = _canvas(self.title, self.size, LEGEND_HEIGHT * bool(self.legend)), self.graph.edges
        places = {node: (about["x"], about["y"]) for node, about in self.graph.nodes.items()}
        if edges:
            lines = LineCollection(
                [(places[one], places[other]) for one, other in edges],
                colors=[edge["colour"] for edge in edges.values()],
                linewidths=[edge["width"] for edge in edges.values()],
                linestyles=["--" if edge["dashed"] else "-" for edge in edges.values()],
                alpha=0.75,
                zorder=1,
            )
            lines.set_urls([links.get(ends) for ends in edges])
            axes.add_collection(lines, autolim=False)
        backing = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "boxstyle": "round,pad=0.08"}
        for node, about in self.graph.nodes.items():
            (x, y), link, marker = places[node], links.get((node,)), MARKERS.get(about["shape"], "o")
            size = about["diameter"] * (0.75 if marker == "D" else 1)
            axes.add_line(
                Line2D([x], [y], marker=marker, ms=size, mfc=about["colour"], mec="white", url=link)
            )
            if label := xml_safe(about["drawn_label"]):
                top = y + about["diameter"] / 2 + 3
                axes.text(x, top, label, ha="center", va="top", bbox=backing, url=link)
        if self.legend:
            keys = [Line2D([], [], marker="o", ls="", color=colour) for colour in self.legend.values()]
            names = [xml_safe(name) for name in self.legend]
            axes.legend(keys, names, loc="lower left", ncols=len(keys), handletextpad=0)
        return axes.get_figure(root=True)  # type: ignore[return-value]
