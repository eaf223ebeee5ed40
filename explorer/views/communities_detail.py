"""What opens from the clouds: one community with its network, and the statistics of all."""

from functools import partial
from typing import Any

import ipywidgets as widgets
import networkx as nx

from explorer.methods.communities import Communities, Community
from explorer.methods.communities.result import core
from explorer.views import chart, palette
from explorer.views.network import Network
from explorer.views.part import reveal, row
from explorer.views.ranking import Item, Ranking
from explorer.views.session import Session
from explorer.wording import counted

DRAWN, LABELLED, LISTED = 100, 10, 30
DENSE = 3  # links for each node, beyond which they are drawn pale so that the labels can be read


class Detail(widgets.Box):
    """A community's network, and its central documents, authors, venues and years."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.network = Network(self._open_nodes, self._open_nodes, size=(700, 340))
        self.central = Ranking(self._open_nodes, title="Central matches")
        self.facets = {
            name: Ranking(partial(self._open_facet, name), title=name.capitalize())
            for name in ("authors", "venues", "years")
        }
        lists = row(self.central, *self.facets.values(), classes="ex-facets")
        super().__init__([self.network, lists], _dom_classes=("ex-column", "ex-grow"))

    def show(self, result: Communities, community: Community) -> None:
        self.result, self.community = result, community
        self.whole = result.network(community)
        colour = palette.colour(community.id - 1)
        central = list(self.whole)[: min(community.match_count, LISTED)]
        drawn = core(self.whole, DRAWN)
        best_linked = sorted(drawn, key=lambda node: -drawn.nodes[node]["degree"])[: LABELLED // 3]
        named = {*central[:LABELLED], *best_linked}
        for node, look in drawn.nodes(data=True):
            is_match = look["role"] == "match"
            look.update(
                tip=f"{look['label']} ({look['role']}, {counted(look['degree'], 'link')})",
                unlabelled=node not in named and len(drawn) > LABELLED,
                size=look["degree"],
                colour=colour if is_match else palette.GREY,
                shape="ellipse" if is_match else "diamond",
            )
        if drawn.number_of_edges() > DENSE * len(drawn):
            nx.set_edge_attributes(drawn, palette.LINE, "colour")
        part = (
            f" (the {len(drawn)} best linked of {len(self.whole):,})" if len(drawn) < len(self.whole) else ""
        )
        legend = {
            f"Matches: {community.match_count:,}": colour,
            f"Connectors: {len(community.connectors):,}": palette.GREY,
        }
        self.network.show(drawn, title=f"{community.id}. {community.label}{part}", legend=legend)
        nodes = self.whole.nodes
        self.central.show(
            Item(node, nodes[node]["label"], counted(nodes[node]["degree"], "link")) for node in central
        )
        for name, ranking in self.facets.items():
            found = result.facet(community, name)
            most = max(map(len, found.values()), default=1)
            items = [
                Item(value, str(value), f"{len(rows):,}", share=len(rows) / most)
                for value, rows in found.items()
            ]
            span = f"{min(found)}–{max(found)}" if name == "years" and len(found) > 1 else name.capitalize()
            reveal(ranking, bool(items))
            ranking.show(items[:LISTED], title=span)

    def _open_nodes(self, *ids: str) -> None:
        nodes = [self.whole.nodes[node] for node in ids]
        label = " and ".join(node["label"] for node in nodes)
        self.session.open(self.result.rows_evidence(label, [node["row"] for node in nodes]))

    def _open_facet(self, name: str, value: Any) -> None:
        rows = self.result.facet(self.community, name)[value]
        self.session.open(self.result.rows_evidence(f"{value} in community {self.community.id}", rows))


class Statistics(widgets.Box):
    """The words with most influence across all communities, and within a single one."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.popular = chart.Chart(self._open_popular, title="Popular across communities")
        self.hot = chart.Chart(self._open_hot, title="Hot within one community")
        super().__init__([self.popular, self.hot], _dom_classes=("ex-row", "ex-grow"))

    def show(self, result: Communities) -> None:
        self.result = result
        words, scores, spreads = result.popular.to_dict(as_series=False).values()
        notes = [f"in {spread:,} of {len(result):,}" for spread in spreads]
        _bars(
            self.popular, words, scores, notes, [palette.MUTED] * len(words), "iScore summed over communities"
        )
        words, scores, homes = result.hot.to_dict(as_series=False).values()
        colours = [palette.colour(home - 1) for home in homes]
        _bars(
            self.hot,
            words,
            scores,
            [f"in no. {home}" for home in homes],
            colours,
            "Highest iScore in one community",
        )

    def _open_popular(self, _: int, point: int) -> None:
        self.session.open(self.result.word_evidence(self.result.popular["word"][point]))

    def _open_hot(self, _: int, point: int) -> None:
        word, _, home = self.result.hot.row(point)
        self.session.open(self.result.word_evidence(word, self.result[home - 1]))


def _bars(
    target: chart.Chart,
    words: list[str],
    scores: list[float],
    notes: list[str],
    colours: list[str],
    axis: str,
) -> None:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": scores,
        "y": [chart.plain(word) for word in words],
        "text": notes,
        "textposition": "outside",
        "textfont": {"color": palette.MUTED},
        "cliponaxis": False,
        "marker": {"color": colours},
        "hovertemplate": "%{y}: %{x:,.0f} %{text}<extra></extra>",
    }
    across = {"title": axis, "range": [0, 1.45 * max(scores, default=1)]}  # with room for the notes
    upright = {"type": "category", "autorange": "reversed", "dtick": 1}
    target.show(chart.figure(bars, title=target.title, xaxis=across, yaxis=upright))
