"""The pictures and sentences of the Trends tab."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from explorer.methods.trends.backtest import TOP
from explorer.views import chart, palette
from explorer.wording import counted, shortened

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

    from explorer.methods.trends import Trends
    from explorer.methods.trends.replay import Curve, Leader, Story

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
_LEADERS_DRAWN, _LONGEST_LABEL = 5, 26


def outcome(result: Trends, story: Story) -> str:
    if story.broke_out:
        at = "in" if result.settings.cycle in ("month", "year") else "on"
        return f"broke out {at} {result.short(story.broke_out)}"
    return {"missed": "did not break out", "open": "still open"}.get(story.outcome, "hot")


def reasons(result: Trends, story: Story) -> str:
    """Why a phrase is listed, and what became of it."""
    settings = result.settings
    said = counted(story.documents)
    if result.repeats == 1 and story.support != story.documents:
        said += f" by {counted(story.support, result.voice)}"
    said += f" in {result.span(settings.window)}"
    if result.repeats > 1 and story.support != story.documents:
        said += f", of which {story.support:,} count"
    said += f"; {story.usual:g} is usual and {story.needed:,} makes it hot."
    if story.variants:
        said += f" Comes with: {', '.join(story.variants)}."
    if story.outcome == "missed":
        return f"{said} It did not break out in the next {result.span(settings.horizon)}."
    return f"{said} It {outcome(result, story)}." if story.broke_out else said


def company(story: Story) -> list[str]:
    """The variants, first those that add other words to the phrase's."""
    own = set(story.phrase.lower().split())
    return sorted(story.variants, key=lambda variant: not own.isdisjoint(variant.lower().split()))


def part_played(story: Story, leader: Leader) -> str:
    if story.outcome == "hot":
        return "before it broke out"
    return f"trust {leader.trust:g} on “{leader.phrases[0]}”" if leader.phrases else ""


def curve_figure(result: Trends, story: Story, curve: Curve) -> Figure:
    """Trace 0 is all documents, and trace 1 the support: solid up to the replayed date, pale after it."""
    dates, now = [result.short(date) for date in curve.dates], curve.now
    colours = [
        palette.blend(colour, "#ffffff", 0.55 * (at > now))
        for at, (support, needed) in enumerate(zip(curve.support, curve.needed, strict=True))
        for colour in [palette.RED if needed and support >= needed else palette.BLUE]
    ]
    differs = curve.documents != curve.support
    support = "Counted" if result.repeats > 1 else f"{result.voice.capitalize()}s"
    tips = [
        f"{counted(documents)}<br>{support}: {count:,}"
        for documents, count in zip(curve.documents, curve.support, strict=True)
    ]
    bars: dict[str, Any] = {
        "type": "bar",
        "x": dates,
        "hovertext": tips,
        "hovertemplate": "%{x}: %{hovertext}<extra></extra>",
    }
    bars["showlegend"] = differs
    line: dict[str, Any] = {
        "type": "scatter",
        "mode": "lines",
        "x": dates,
        "y": curve.needed,
        "name": "Hot from here",
        "showlegend": True,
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
    height = 1.15 * max(*curve.documents, min(story.needed, 20 * story.support))
    ticks = list(dict.fromkeys(dates[len(dates) * eighth // 8] for eighth in (1, 3, 5, 7)))
    reach = [-0.5, max(len(dates), now + 1 + horizon) - 0.5]
    return chart.figure(
        {**bars, "name": "Documents", "y": curve.documents, "marker": {"color": palette.LINE}},
        {**bars, "name": support, "y": curve.support, "marker": {"color": colours}},
        line,
        barmode="overlay",
        legend={"y": 1, "yref": "container", "yanchor": "top"},
        margin={"t": 44, "r": 20},
        shapes=shapes,
        annotations=notes,
        bargap=0.15,
        xaxis={
            "type": "category",
            "range": reach,
            "tickvals": ticks,
            "tickangle": 0,
        },
        yaxis={"title": {"text": f"In {result.span(result.settings.window)}"}, "range": [0, height]},
    )


def landmark_figure(result: Trends) -> Figure:
    """A bar for the peak of each large story, dated by its breakout. Those after the replayed date are pale."""
    stories = result.landmarks
    names, ticks, dates = [], [], [story.broke_out or story.date for story in stories]
    for story, date in zip(stories, map(result.short, dates), strict=True):
        both = ", ".join([story.phrase, *company(story)[:1]])
        label = both if len(both) <= _LONGEST_LABEL else story.phrase
        names.append(f"{chart.plain(label)} · {date}")
        ticks.append(f"{chart.plain(shortened(label, _LONGEST_LABEL))} · {date}")
    colours = [palette.blend(palette.RED, "#ffffff", 0.55 * (date > result.date)) for date in dates]
    bars: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "x": [story.documents for story in stories],
        "y": names,
        "text": [f"{story.documents:,}" for story in stories],
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "marker": {"color": colours},
        "hovertext": [result.short(story.date) for story in stories],
        "hovertemplate": "%{y}: %{x:,} documents at its peak, %{hovertext}<extra></extra>",
    }
    return chart.figure(
        bars,
        bargap=0.3,
        margin={"t": 0, "b": 0, "r": 36},
        xaxis={"visible": False},
        yaxis={"type": "category", "autorange": "reversed", "tickvals": names, "ticktext": ticks},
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
        right = [TOP * record["precision_at_10"] for record in own]
        low, high = (
            [abs(TOP * r["interval"][side] - x) for r, x in zip(own, right, strict=True)] for side in (0, 1)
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
        graph.nodes[node].update(tip=domain.label, colour=colour, shape="round-rectangle", size=4)
        for leader in domain.leaders[:_LEADERS_DRAWN]:
            author = ("author", leader.name)
            graph.nodes[author].update(colour=palette.MUTED, size=1)
            early = ", ".join(leader.phrases[:5]) or "related phrases"
            tip = f"{leader.name}: trust {leader.trust:g}; early on {early}"
            graph.edges[node, author].update(colour=colour, tip=tip)
            edges.append((node, author))
    return graph.edge_subgraph(edges).copy()
