"""A network drawn by ipycytoscape, at positions worked out here so that no label covers another."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import numpy as np
import traitlets
from markupsafe import Markup

from explorer.views import palette
from explorer.views.cloud import font, stand_in
from explorer.views.part import Html, Part, column, script
from explorer.views.placement import place
from explorer.wording import shortened

if TYPE_CHECKING:
    import networkx as nx

FONT_SIZE, LONGEST_LABEL, MOST_NODES = 12, 28, 400
EDGE_COLOUR = "#b4bfca"
STYLE = {
    "node": {
        "label": "data(label)",
        "width": "data(diameter)",
        "height": "data(diameter)",
        "shape": "data(shape)",
        "background-color": "data(colour)",
        "border-width": 1.5,
        "border-color": "white",
        "color": palette.INK,
        "font-family": "Segoe UI, Helvetica Neue, Arial, sans-serif",
        "font-size": FONT_SIZE,
        "text-valign": "bottom",
        "text-margin-y": 2,
        "text-outline-color": "white",
        "text-outline-width": 2,
        "text-events": "yes",
    },
    "edge": {
        "width": "data(width)",
        "line-color": "data(colour)",
        "opacity": 0.75,
        "curve-style": "straight",
    },
    "edge[?dashed]": {"line-style": "dashed"},
    "node.faded": {"background-opacity": 0.35, "color": "#7d8996"},
    "edge.faded": {"opacity": 0.3},
    "node.pointed, node.chosen": {
        "border-color": palette.INK,
        "background-opacity": 1,
        "color": palette.INK,
        "z-index": 9,
    },
    "edge.pointed, edge.chosen": {"line-color": palette.INK, "opacity": 1},
}


@dataclass(frozen=True)
class Positions:
    """The centre of each node, in pixels from the top left of a picture of this size."""

    centres: dict[Hashable, tuple[float, float]]
    size: tuple[float, float]


def _scaled(values: list[float], low: float, high: float) -> list[float]:
    """Pixels from `low` to `high`, by the square root of the values."""
    roots = [math.sqrt(max(value, 0)) for value in values]
    least, most = min(roots, default=0), max(roots, default=0)
    if most == least:
        return [round(low + (high - low) * 0.3, 1)] * len(values)
    spread = max(most - least, least)  # A small difference stays small.
    return [round(low + (high - low) * (root - least) / spread, 1) for root in roots]


def _looks(graph: nx.Graph) -> dict[Hashable, dict[str, Any]]:
    diameters = _scaled([float(size) for _, size in graph.nodes(data="size", default=1)], 10, 26)
    looks = {}
    for (node, given), diameter in zip(graph.nodes(data=True), diameters, strict=True):
        label = " ".join(str(given.get("label", node)).split())
        looks[node] = {
            "label": "" if given.get("unlabelled") else shortened(label, LONGEST_LABEL),
            "tip": str(given.get("tip", label)),
            "colour": given.get("colour", palette.BLUE),
            "shape": given.get("shape", "ellipse"),
            "diameter": diameter,
        }
    return looks


def arrange(graph: nx.Graph, size: tuple[float, float], *, start: Positions | None = None) -> Positions:
    """Positions for `Network.show`. Arrange the union of two graphs to draw them alike.

    Nodes that are in `start` stay about where they were.
    """
    import networkx as nx

    looks = list(_looks(graph).values())
    below = np.array([FONT_SIZE + 3 if look["label"] else 0 for look in looks])
    # The measuring font is about a tenth wider than the page's, which leaves a gap between labels.
    widths = [max(font(FONT_SIZE).getlength(stand_in(look["label"])), look["diameter"]) + 4 for look in looks]
    boxes = np.column_stack([widths, below + [look["diameter"] + 4 for look in looks]])
    hops = nx.floyd_warshall_numpy(graph.to_undirected(as_view=True), weight=None)
    known = None
    if start:
        known = np.array([start.centres.get(node, (np.nan, np.nan)) for node in graph]).reshape(-1, 2)
        known = (known + np.outer(below / 2, [0, 1])) / start.size
    centres, room = place(hops, boxes, size, known)
    centres[:, 1] -= below / 2
    return Positions(
        dict(zip(graph, map(tuple, centres.round(1).tolist()), strict=True)), tuple(room.tolist())
    )


class _Feed(Part):
    _esm = script("network.js")
    drawing = traitlets.Dict().tag(sync=True)
    lit = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __init__(self, on_expand: Callable[[str], object]) -> None:
        super().__init__("ex-hidden")
        self._on_expand = on_expand

    def receive(self, message: dict[str, Any]) -> None:
        self._on_expand(message["expand"])


class Network(widgets.Box):
    """Draws a graph. `on_node(node)` and `on_edge(a, b)` hear clicks, `on_expand(node)` double clicks.

    Nodes may have `label`, `colour`, `size` (on any scale), `shape`, `tip` and `unlabelled`; edges `weight` (on any
    scale), `colour`, `dashed` and `tip`. `size` is the room on a small screen; the picture stretches to what it gets.
    `graph` is what was last shown, with `x`, `y`, `diameter` and `width` in pixels, within `positions.size`. Its
    labels stay whole, and `drawn_label` is what the picture had room for.
    """

    def __init__(
        self,
        on_node: Callable[[Any], object] | None = None,
        on_edge: Callable[[Any, Any], object] | None = None,
        on_expand: Callable[[Any], object] | None = None,
        *,
        title: str = "",
        size: tuple[int, int] = (720, 400),
    ) -> None:
        import networkx as nx
        from ipycytoscape import CytoscapeWidget

        self.title, self.size, self.graph = title, size, nx.Graph()
        self.on_node, self.on_edge = on_node, on_edge
        self.positions = Positions({}, size)
        self.legend: dict[str, str] = {}
        self._parts: dict[str, tuple[Hashable, ...]] = {}
        self._number = 0
        self._head = Html()
        self._feed = _Feed(lambda name: self._tell(on_expand, name))
        canvas = CytoscapeWidget(
            cytoscape_layout={"name": "preset", "fit": False},
            cytoscape_style=[{"selector": selector, "style": style} for selector, style in STYLE.items()],
            min_zoom=0.1,
            max_zoom=4,
            wheel_sensitivity=0.3,
        )
        canvas.on(
            "node", "tap", lambda hit: self._feed.attempt(lambda: self._tell(self.on_node, hit["data"]["id"]))
        )
        canvas.on(
            "edge", "tap", lambda hit: self._feed.attempt(lambda: self._tell(self.on_edge, hit["data"]["id"]))
        )
        stage = column(canvas, self._feed, classes="ex-canvas ex-grow")
        super().__init__([self._head, stage], _dom_classes=("ex-network", "ex-column", "ex-grow"))

    def show(
        self,
        graph: nx.Graph,
        *,
        title: str | None = None,
        legend: Mapping[str, str] | None = None,
        positions: Positions | None = None,
    ) -> None:
        """Draw the graph, or its first `MOST_NODES` nodes. `legend` maps a meaning to its colour."""
        self.title, self.legend = self.title if title is None else title, dict(legend or {})
        cut = f" (the first {MOST_NODES} of {len(graph):,} nodes)" if len(graph) > MOST_NODES else ""
        self.graph = graph.copy()
        self.graph.remove_nodes_from(list(graph)[MOST_NODES:])
        self.positions = positions or arrange(self.graph, self.size)
        self._number += 1
        names = {node: f"n{self._number}-{at}" for at, node in enumerate(self.graph)}
        self._parts = {name: (node,) for node, name in names.items()}
        nodes: list[dict[str, Any]] = []
        edges: list[dict[str, Any]] = []
        for node, look in _looks(self.graph).items():
            look["x"], look["y"] = self.positions.centres[node]
            about = self.graph.nodes[node]
            about.update(look, label=about.get("label", str(node)), drawn_label=look["label"])
            nodes.append({"id": names[node], **look})
        widths = _scaled(
            [float(weight) for *_, weight in self.graph.edges(data="weight", default=1)], 1.2, 4.5
        )
        for (first, second, given), width in zip(self.graph.edges(data=True), widths, strict=True):
            name = f"e{self._number}-{len(edges)}"
            self._parts[name] = (first, second)
            look = {
                "width": width,
                "colour": given.get("colour", EDGE_COLOUR),
                "dashed": bool(given.get("dashed")),
                "tip": str(given.get("tip", "")),
            }
            given.update(look)
            ends = {"source": names[first], "target": names[second]}
            edges.append({"id": name, **ends, **look})
        key = Markup('<span><i class="ex-dot" style="--colour:{1}"></i>{0}</span>')
        keys = Markup().join(key.format(*entry) for entry in self.legend.items())
        head = Markup('<h3 class="ex-heading"><span>{}</span><small class="ex-legend">{}</small></h3>')
        self._head.write(head.format(self.title + cut, keys) if self.title or cut or keys else "")
        width, height = self.positions.size
        with self._feed.hold_sync():
            self._feed.drawing = {"nodes": nodes, "edges": edges, "width": width, "height": height}
            self._feed.lit = []

    def highlight(self, nodes: Iterable[Hashable] = ()) -> None:
        """Fade everything but these nodes and the edges between them. With none, fade nothing."""
        lit = set(nodes)
        self._feed.lit = [name for name, ends in self._parts.items() if lit.issuperset(ends)]

    def _tell(self, listener: Callable[..., object] | None, name: str) -> None:
        if listener and name in self._parts:
            listener(*self._parts[name])
