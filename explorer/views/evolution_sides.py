"""Two periods or two sources side by side: their networks, drawn at the same positions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import ipywidgets as widgets
import numpy as np
from markupsafe import Markup

from explorer.errors import InputError
from explorer.methods.evolution import Comparison, Evolution, compare
from explorer.methods.topics import graph_of, node_at
from explorer.views import entities, palette
from explorer.views.network import Network, arrange
from explorer.views.part import Html, column, options, row
from explorer.views.session import Session
from explorer.wording import counted

MOST_CHOICES, MOST_TOPICS, NAMES_PER_TOPIC = 300, 6, 3
SIZE = (345, 540)
COLOURS = {"first": palette.BLUE, "second": palette.ORANGE, "both": palette.MUTED}


def choices(result: Evolution) -> dict[str, dict[str, int]]:
    """The largest sources and periods, by the name that a side's setting gives them."""
    sources = result.sources[:MOST_CHOICES] if result.corpus.index.sources else []
    found = {f"source:{name}": {"source": at} for at, name in enumerate(sources)}
    if result.periods:
        totals = result.counts(None)[:, 0]
        largest = np.argsort(-totals, kind="stable")[: min(MOST_CHOICES, np.count_nonzero(totals))].tolist()
        found |= {f"period:{result.periods.labels[at]}": {"period": at} for at in largest}
    return found


def compared(result: Evolution, wanted: Sequence[str]) -> tuple[Comparison, list[str]]:
    """The comparison of the wanted sides. A side that is not on offer becomes a large source or period."""
    offered = choices(result)
    kinds = ([name for name in offered if name.startswith(kind)][:2] for kind in ("source", "period"))
    usual = next((sorted(pair) for pair in kinds if len(pair) == 2), None)
    if usual is None:
        raise InputError(
            "There is nothing to compare: the selection has neither two sources nor two periods."
        )
    names = [name if name in offered else other for name, other in zip(wanted, usual, strict=True)]
    settings = result.topics.options | {"top": min(result.topics.options["top"], MOST_TOPICS)}
    first, second = (result.part(**offered[name]) for name in names)
    return compare(first, second, **settings), names


class Sides:
    """`settings` hold which source or period each side shows."""

    def __init__(self, session: Session, settings: Sequence[widgets.Text]) -> None:
        self.session = session
        self.networks = [Network(*[partial(self._open, side)] * 2, size=SIZE) for side in (0, 1)]
        self._menus = [
            Html(actions={"side": partial(setattr, one, "value")}, classes="ex-menu-bar") for one in settings
        ]
        halves = (
            column(*pair, classes="ex-card ex-grow") for pair in zip(self._menus, self.networks, strict=True)
        )
        self.widget = row(*halves, classes="ex-grow")

    def show(self, comparison: Comparison, names: Sequence[str], offered: Sequence[str]) -> str:
        """Draw both sides, and say what they share."""
        self._comparison = comparison
        outlines = (
            entities.outline(topic, NAMES_PER_TOPIC) for side in comparison.sides for topic in side.topics
        )
        main, both = graph_of(outlines), comparison.graph.copy()
        both.remove_nodes_from([node for node in comparison.graph if node not in main])
        both = entities.dressed(both)
        for about in (*both.nodes.values(), *both.edges.values()):
            about["colour"] = COLOURS[about["side"]]
        for edge in both.edges.values():
            edge["colour"] = palette.blend(edge["colour"], "#ffffff", 0.4)
        positions = arrange(both, SIZE)
        for side, (own, other) in enumerate([("first", "second"), ("second", "first")]):
            graph = both.copy()
            graph.remove_edges_from([(a, b) for a, b, where in both.edges(data="side") if where == other])
            graph.remove_nodes_from([node for node, where in both.nodes(data="side") if where == other])
            corpus = comparison.sides[side].corpus
            title = counted(len(corpus)) + ("" if len(graph) else ", no topic")
            legend = {"Only here": COLOURS[own], "In both": COLOURS["both"]}
            self.networks[side].show(graph, title=title, legend=legend, positions=positions)
            self.networks[side].title = f"{corpus.trail[-1] if corpus.trail else 'All'}: {title}"
            self._menus[side].write(
                _menu(("Left side", "Right side")[side], names[side], offered) if offered else ""
            )
        sides = [where for _, where in both.nodes(data="side")]
        return (
            f"Of the main names in each side's first topics, {sides.count('both')} are in both, "
            f"{sides.count('first')} on the left only, {sides.count('second')} on the right only."
        )

    def _open(self, side: int, *keys: str) -> None:
        found = self._comparison.evidence(side, *(node_at(self._comparison.graph, key) for key in keys))
        self.session.open(
            replace(found, label=" · ".join([found.label, *self._comparison.sides[side].corpus.trail[-1:]]))
        )


def _menu(label: str, chosen: str, offered: Sequence[str]) -> Markup:
    groups = Markup()
    for kind in ("source", "period"):
        names = sorted(name for name in offered if name.startswith(kind))
        lines = options({name: name.partition(":")[2] for name in names}, chosen)
        groups += (
            Markup('<optgroup label="{}s">{}</optgroup>').format(kind.capitalize(), lines) if names else ""
        )
    return Markup('<select data-key="side" aria-label="{}">{}</select>').format(label, groups)
