"""The pictures and sentences of the Trends tab."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from explorer.views import chart, palette

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

    from explorer.methods.trends import Trends
    from explorer.methods.trends.replay import Curve, Story

OUTCOME_COLOURS = {
    "came true": palette.GREEN,
    "missed": palette.GREY,
    "open": palette.BLUE,
    "hot": palette.RED,
}
METHOD_NAMES = {
    "explorer": "Explorer's forecast",
    "trust": "Trust alone",
    "frequency": "Most used (frequency)",
    "growth": "Fastest growing (growth)",
    "burst": "Kleinberg's bursts (burst)",
    "z-score": "Most unusual (z-score)",
}
KIND_COLOURS = {"forecast": palette.BLUE, "baseline": palette.ORANGE, "ablation": palette.GREY}
_LEADERS_DRAWN = 5


def outcome(result: Trends, story: Story) -> str:
    if story.broke_out:
        return f"broke out {result.short(story.broke_out)}"
    return {"missed": "did not break out", "open": "still open"}.get(story.outcome, "hot")


def reasons(result: Trends, story: Story) -> str:
    """Why a phrase is listed, and what became of it."""
    settings = result.settings
    said = (
        f"{story.support:,} {result.unit} in {result.span(settings.window)}, where {story.usual:g} is usual "
        f"and {story.needed:,} makes it hot."
    )
    if story.variants:
        said += f" Comes with: {', '.join(story.variants)}."
    if story.outcome == "missed":
        return f"{said} It did not break out in the next {result.span(settings.horizon)}."
    return f"{said} It {outcome(result, story)}." if story.broke_out else said


def curve_figure(result: Trends, story: Story, curve: Curve) -> Figure:
    """Trace 0 is the support: solid up to the replayed date, pale after it."""
    dates, now = [result.short(date) for date in curve.dates], curve.now
    colours = [
        palette.blend(colour, "#ffffff", 0.55 * (at > now))
        for at, (support, needed) in enumerate(zip(curve.support, curve.needed, strict=True))
        for colour in [palette.RED if needed and support >= needed else palette.BLUE]
    ]
    counted = f"{result.unit.capitalize()} in {result.span(result.settings.window)}"
    bars = {"type": "bar", "x": dates, "y": curve.support, "marker": {"color": colours}, "showlegend": False}
    bars["hovertemplate"] = f"%{{x}}: %{{y}} {result.unit}<extra></extra>"
    line: dict[str, Any] = {
        "type": "scatter",
        "mode": "lines",
        "x": dates,
        "y": curve.needed,
        "name": "Hot from here",
    }
    line |= {"line": {"color": palette.RED, "width": 1, "dash": "dot", "shape": "hvh"}, "hoverinfo": "skip"}
    edge = {"x0": now + 0.5, "y0": 0, "y1": 1, "yref": "paper"}
    shapes = [{"type": "line", **edge, "x1": now + 0.5, "line": {"color": palette.INK, "width": 1}}]
    label = {"x": now + 0.5, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    notes = [{**label, "text": "known then ", "xanchor": "right"}]
    horizon = result.settings.horizon
    if story.outcome != "hot":
        shade = {"fillcolor": OUTCOME_COLOURS[story.outcome], "opacity": 0.13, "line": {"width": 0}}
        shapes.append({"type": "rect", **edge, "x1": now + horizon + 0.5, "layer": "below", **shade})
        notes.append({**label, "text": f" next {result.span(horizon)}", "xanchor": "left"})
    height = 1.3 * max(*curve.support, min(story.needed, 20 * story.support))
    reach = [-0.5, max(len(dates), now + 1 + horizon) - 0.5]
    return chart.figure(
        bars,
        line,
        shapes=shapes,
        annotations=notes,
        bargap=0.15,
        xaxis={"type": "category", "range": reach, "nticks": 7, "tickangle": 0},
        yaxis={"title": {"text": counted}, "range": [0, height]},
    )


def record_figure(records: list[dict[str, Any]]) -> Figure:
    """Right out of ten for each method, with its 95% interval."""
    traces = []
    for kind, name in (
        ("forecast", "Ours"),
        ("baseline", "Simple rules"),
        ("ablation", "Ours, with a part taken out"),
    ):
        own = [record for record in records if record["kind"] == kind]
        right = [10 * record["precision_at_10"] for record in own]
        low, high = (
            [abs(10 * r["interval"][side] - x) for r, x in zip(own, right, strict=True)] for side in (0, 1)
        )
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "name": name,
                "y": [
                    METHOD_NAMES.get(record["method"], record["method"].capitalize()) + " " for record in own
                ],
                "x": right,
                "marker": {"color": KIND_COLOURS[kind]},
                "error_x": {
                    "array": high,
                    "arrayminus": low,
                    "color": palette.INK,
                    "thickness": 1,
                    "width": 2,
                },
                "hovertemplate": "%{y}: %{x:.2f} of ten<extra></extra>",
            }
        )
    title = {"text": "Of each top ten, how many broke out (lines: 95% intervals)"}
    return chart.figure(
        *traces, xaxis={"title": title, "rangemode": "tozero"}, yaxis={"autorange": "reversed"}
    )


def leader_graph(result: Trends) -> nx.Graph:
    """The result's graph, cut to each domain's first few leaders, and coloured by domain."""
    graph, edges = result.graph, []
    for position, domain in reversed(list(enumerate(result.domains))):
        node, colour = ("domain", domain.id), palette.colour(position)
        short = ", ".join(domain.label.split(", ")[:2])
        graph.nodes[node].update(
            label=short, tip=domain.label, colour=colour, shape="round-rectangle", size=4
        )
        for leader in domain.leaders[:_LEADERS_DRAWN]:
            author = ("author", leader.name)
            graph.nodes[author].update(colour=palette.MUTED, size=1)
            early = ", ".join(leader.phrases[:5]) or "related phrases"
            tip = f"{leader.name}: trust {leader.trust:g}; early on {early}"
            graph.edges[node, author].update(colour=colour, tip=tip)
            edges.append((node, author))
    return graph.edge_subgraph(edges).copy()
