"""A Plotly chart that is made once and redrawn in place."""

from __future__ import annotations

import html
from collections.abc import Callable
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import traitlets

from explorer.views import palette
from explorer.views.part import Part, script

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

AXIS = {
    "automargin": True,
    "fixedrange": True,
    "ticklabelstandoff": 4,
    "gridcolor": "#edf1f4",
    "linecolor": palette.LINE,
    "zerolinecolor": palette.LINE,
    "title": {"standoff": 8, "font": {"size": 12, "color": palette.MUTED}},
}
LOOK = {
    "font": {"family": palette.FONT, "size": 12, "color": palette.INK},
    "colorway": palette.SERIES,
    "paper_bgcolor": "white",
    "plot_bgcolor": "white",
    "margin": {"l": 8, "r": 12, "t": 28, "b": 8},
    "title": {"x": 0, "font": {"size": 13}},
    "hovermode": "closest",
    "hoverlabel": {
        "bgcolor": "white",
        "font": {"family": palette.FONT, "color": palette.INK},
        "align": "left",
    },
    "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
    "xaxis": AXIS,
    "yaxis": AXIS,
}


def plain(text: str) -> str:
    """Text for a label or hover line. Plotly reads tags and `%{...}` in them, so users' text needs this."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def figure(*traces: Any, **layout: Any) -> Figure:
    """A Plotly figure in the page's look."""
    from plotly.graph_objects import Figure

    return Figure(traces, {"template": {"layout": LOOK}}).update_layout(**layout)


class Chart(Part):
    """Draws a Plotly figure. `on_click` gets the trace's position and the point's, a cell's as (row, column).

    `figure` is what was last shown. Plotly's own FigureWidget sends all of plotly.js with each instance
    and loses updates made while that loads; here a page fetches it once, and a figure is one message.
    """

    _esm = script("chart.js")
    drawing = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        on_click: Callable[[int, Any], object] | None = None,
        *,
        title: str = "Chart",
        height: int | None = None,
    ) -> None:
        super().__init__("ex-chart" if height else "ex-chart ex-grow")
        self.layout.height = f"{height}px" if height else None
        self.title, self.on_click = title, on_click
        self.figure: Figure | None = None

    def show(self, shown: Figure) -> None:
        self.figure = shown
        # The number tells a click on this figure from one on the last, which is ignored.
        if (drawn := shown.to_json()) != self.drawing.get("figure"):
            self.drawing = {"figure": drawn, "number": self.drawing.get("number", 0) + 1}

    def receive(self, message: dict[str, Any]) -> None:
        if message.get("library"):
            self.send({"library": True}, [(files("plotly") / "package_data" / "plotly.min.js").read_bytes()])
        elif self.on_click and message["drawing"] == self.drawing["number"]:
            point = message["point"]
            self.on_click(
                int(message["trace"]), tuple(map(int, point)) if isinstance(point, list) else int(point)
            )
