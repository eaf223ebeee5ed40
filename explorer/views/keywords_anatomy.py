"""One text with its keywords marked, its graph of words, and the curves on which the rule cuts."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
import numpy as np
import polars as pl
from markupsafe import Markup

from explorer.corpus.evidence import Evidence, Passage, marked_title, passages
from explorer.corpus.index import Index
from explorer.methods.keywords.anatomy import Anatomy
from explorer.methods.keywords.extraction import Options
from explorer.views import chart, palette
from explorer.views.documents import keyword_chips, marked
from explorer.views.network import Network
from explorer.views.part import Html, reveal, row
from explorer.wording import counted

if TYPE_CHECKING:
    import networkx as nx
    from plotly.graph_objects import Figure

DRAWN_WORDS, EDGES_PER_WORD, CHARTED_WORDS, SHOWN_CHARACTERS = 36, 2, 300, 30_000
LEVEL_COLOURS = ("#f0d58c", palette.SKY, palette.BLUE, "#08304f")
TEXT = Markup(
    '<div class="ex-found">{}</div><div class="ex-scroll" data-scroll="{}"><h3>{}</h3><p>{}</p>{}</div>'
)


class AnatomyView(widgets.Box):
    """`on_words(label, words, row)` hears a click on a keyword, node, edge or point."""

    def __init__(self, on_words: Callable[[str, list[str], int], object]) -> None:
        self._on_words = on_words
        self.text = Html(actions={"keyword": self._pick}, classes="ex-reading")
        self.network = Network(self._pick, self._pick, size=(710, 255))
        self.density = chart.Chart(self._pick_level, title="Density by level")
        self.scores = chart.Chart(self._pick_rank, title="Scores by rank")
        self._curves = row(self.density, self.scores, classes="ex-curves")
        super().__init__([self.text, self.network, self._curves], _dom_classes=("ex-column", "ex-grow"))

    def show(self, index: Index, anatomy: Anatomy, options: Options) -> None:
        self._anatomy, words = anatomy, anatomy.words
        self._lit: list[str] = []
        self.text.write(_marked_text(index, anatomy))
        for part in self.network, self._curves:
            reveal(part, len(words) > 0)
        if words.is_empty():
            return
        level = "Truss" if options.decomposition == "truss" else "Core"
        score = "TextRank" if options.rule in ("trp", "tre") else "CoreRank"
        graph, legend = _picture(anatomy, level, score)
        drawn = f"; the first {len(graph)} drawn" * (len(graph) < len(words))
        cut = "; ◆ is cut" * (not words["kept"][:DRAWN_WORDS].all())
        title = f"{words['kept'].sum():,} of {counted(len(words), 'word')} kept{drawn}{cut}"
        self.network.show(graph, title=title, legend=legend)
        self.density.show(_density_curve(anatomy.levels, level))
        self._ranked = words.sort("score", descending=True, maintain_order=True)[:CHARTED_WORDS]
        self.scores.show(_score_curve(self._ranked, score))

    def _pick(self, *words: str) -> None:
        graph, wanted = self.network.graph, " ".join(words).casefold().split()
        nodes = [node for node in graph if node.casefold() in wanted]
        self._highlight([*nodes, *graph[nodes[0]]] if len(nodes) == 1 else nodes)
        self._on_words(" and ".join(words), list(words), self._anatomy.row)

    def _highlight(self, nodes: list[str]) -> None:
        """A second click on the same thing shows the whole graph again."""
        self._lit = [] if nodes == self._lit else nodes
        self.network.highlight(self._lit)

    def _pick_rank(self, _: int, point: int) -> None:
        self._pick(self._ranked["word"][point])

    def _pick_level(self, _: int, point: int) -> None:
        number = self._anatomy.levels["number"][point]
        words = self._anatomy.words.filter(pl.col("number") >= number)["word"].to_list()
        self._highlight(words)
        self._on_words(f"The words of level {number} and above", words[:DRAWN_WORDS], self._anatomy.row)


def _marked_text(index: Index, anatomy: Anatomy) -> Markup:
    found = tuple(anatomy.keywords["text"])
    evidence = Evidence("", np.array([anatomy.row]), found)
    [whole] = passages(index, anatomy.row, evidence, whole=True)
    shown = Passage(
        whole.text[:SHOWN_CHARACTERS], [mark for mark in whole.marks if mark[1] <= SHOWN_CHARACTERS]
    )
    hint = Markup('<p class="ex-hint">{}</p>')
    return TEXT.format(
        keyword_chips(found) or hint.format("No keywords: there are only stop words and numbers."),
        f"{index.fingerprint} {anatomy.row}",
        marked(marked_title(index, anatomy.row, evidence)),
        marked(shown),
        hint.format("The rest was read but is not shown.") * (len(whole.text) > SHOWN_CHARACTERS),
    )


def _picture(anatomy: Anatomy, level: str, score: str) -> tuple[nx.Graph, dict[str, str]]:
    graph = anatomy.outline(DRAWN_WORDS, EDGES_PER_WORD)
    numbers = sorted({number for _, number in graph.nodes(data="number")})
    colours = {number: _colour((at + 1) / len(numbers)) for at, number in enumerate(numbers)}
    for word, node in graph.nodes(data=True):
        tip = f"{word}: {level.lower()} {node['number']}, {score} {node['score']:,.6g}" + ", cut" * (
            not node["kept"]
        )
        shape = "ellipse" if node["kept"] else "diamond"
        node.update(colour=colours[node["number"]], size=node["score"], shape=shape, tip=tip)
    for one, other, edge in graph.edges(data=True):
        edge["tip"] = f"{one} and {other} meet {counted(edge['weight'], 'time')}"
    ends = (numbers[-1], numbers[len(numbers) // 2], numbers[0])
    return graph, {f"{level} {number}": colours[number] for number in ends}


def _colour(depth: float) -> str:
    step = min(int(place := depth * (len(LEVEL_COLOURS) - 1)), len(LEVEL_COLOURS) - 2)
    return palette.blend(LEVEL_COLOURS[step], LEVEL_COLOURS[step + 1], place - step)


def _density_curve(levels: pl.DataFrame, level: str) -> Figure:
    tips = [
        f"{level} {number}: {counted(shell, 'word')}, {kept:,} kept<br>Density {density:.2f}"
        for number, shell, density, kept in levels.iter_rows()
    ]
    axis = {"title": f"{level} number", "autorange": "reversed"}
    return _curve("Density", levels["number"].to_list(), levels["density"], levels["kept"] > 0, tips, axis)


def _score_curve(words: pl.DataFrame, score: str) -> Figure:
    tips = [f"{chart.plain(word)}: {value:,.6g}" for word, value in words.select("word", "score").iter_rows()]
    return _curve(
        score, list(range(1, len(words) + 1)), words["score"], words["kept"], tips, {"title": "Rank"}
    )


def _curve(
    title: str, x: list[int], y: pl.Series, kept: pl.Series, tips: list[str], axis: dict[str, Any]
) -> Figure:
    """Kept points are blue. Where they are the first ones, a line marks the cut."""
    trace = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x,
        "y": y.to_list(),
        "hovertext": tips,
        "hoverinfo": "text",
        "line": {"color": palette.LINE},
        "marker": {
            "size": 7 if len(x) < 40 else 4,
            "color": [palette.BLUE if k else palette.GREY for k in kept],
        },
    }
    axis = axis | ({"dtick": 1} if max(x) - min(x) < 8 else {})
    scale = {"rangemode": "tozero", "nticks": 4}
    figure = chart.figure(trace, title=f"{title} (blue: kept)", xaxis=axis, yaxis=scale, showlegend=False)
    if 0 < (count := int(kept.sum())) < len(x) and kept[:count].all():
        line = {"color": palette.RED, "dash": "dash", "width": 1.5}
        figure.add_vline((x[count - 1] + x[count]) / 2, line=line, annotation_text="cut")
    return figure
