"""The Topics tab: all topics as one network, one topic in full, or the neighbours of a name."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import ipywidgets as widgets
from markupsafe import Markup

from explorer import progress
from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.errors import InputError
from explorer.methods.topics import Neighbours, Node, Topic, Topics, graph_of, neighbours, node_at, topics
from explorer.views import entities, palette
from explorer.views.classic import ClassicPanel
from explorer.views.cloud import Cloud
from explorer.views.network import Network, arrange
from explorer.views.page import Page
from explorer.views.part import Choice, Html, column, html_button, reveal, row
from explorer.views.ranking import Item, Ranking
from explorer.wording import counted

if TYPE_CHECKING:
    import networkx as nx

VIEWS = {"All topics": "all", "One topic": "one", "Beside classic topics": "classic"}
NAMES_IN_VIEW, EXPANSION = 54, 5
UNCOVERED = 0  # The list's key for the documents that are in no topic.
BETWEEN_NAMES = re.compile(r"[,;]| and | & ")
BACK = html_button("‹ Back to the topics", "back")
NAME = Markup(
    '<i class="ex-dot" style="--colour:{}"></i><input type="text" data-key="rename" value="{}" '
    'maxlength="200" aria-label="Topic name" title="Type to rename this topic">'
    '<span aria-hidden="true">✎</span>'
)


def around(corpus: Corpus, text: str, top: int) -> Neighbours:
    """The neighbours of a typed name or pair. A name may itself hold "and" or a comma."""
    if "+" not in text:
        with suppress(InputError):
            return neighbours(corpus, text, top=top)
    names = [name.strip() for name in (text.split("+") if "+" in text else BETWEEN_NAMES.split(text))]
    if len(names := list(filter(None, names))) not in (1, 2):
        raise InputError("Type one name, or two with + between them.")
    return neighbours(corpus, *names, top=top)


def _levels(scores: dict[Node, float]) -> dict[Node, float]:
    """Cloud weights that use the whole range of sizes, whatever the scores' own scale."""
    least, most = min(scores.values(), default=0), max(scores.values(), default=0)
    return {
        node: (0.1 + ((score - least) / (most - least) if most > least else 1)) ** 2
        for node, score in scores.items()
    }


def _item(node: Node, scores: dict[Node, float], count: int, colour: str = "") -> Item:
    tip = f"{node.label}: score {scores[node]:.3f}, {counted(count)}"
    return Item(
        node, node.label, f"{count:,}", share=scores[node] / max(scores.values()), colour=colour, tip=tip
    )


def _evidence(found: Topics | Neighbours, topic: Topic, *nodes: Node) -> Evidence:
    """The documents of a topic that hold these nodes."""
    if isinstance(found, Neighbours):  # as `found.evidence`, without going over the whole selection again
        return found.nodes.meeting(topic.rows, [*dict.fromkeys([*found.centre, *nodes])])
    return found.evidence(topic, *nodes)


class TopicsPage(Page):
    @staticmethod
    def warm_up(corpus: Corpus) -> None:
        found = topics(corpus, top=1, terms=1)
        for topic in found.topics:
            found.evidence(topic, *topic.terms, *topic.entities)

    def build(self) -> None:
        top = entities.Amount(10, min=1, max=entities.MOST_TOPICS, description="Number of topics")
        near = widgets.Text(description="Neighbours of", placeholder="A name, or name + name")
        self.top, self.near = self.setting("top", top), self.setting("near", near)
        folded = [
            self.setting("terms", entities.Amount(20, min=0, max=50, description="Terms per topic")),
            self.setting("external", entities.Amount(0, min=0, max=5, description="Outside names per name")),
            *entities.discovery_controls(self),
        ]
        view = Choice(VIEWS, description="Show")
        self.view = self.setting("view", view, recompute=False)
        self.chosen = self.setting("topic", widgets.IntText(1), recompute=False)

        self.list = Ranking(self._pick, unit="documents")
        self.network = Network(self._open_nodes, self._open_nodes, self._expand, size=(712, 385))
        self.cloud = Cloud(self._open_word, size=(450, 170))
        self.ranked = Ranking(
            self._open_member, title="Ranked terms", unit="documents", empty="No term is shared by its names."
        )
        self._back = Html(BACK, actions={"back": lambda: setattr(self.near, "value", "")})
        self._name = Html(actions={"rename": self._rename}, classes="ex-rename")
        self._hint = Html(classes="ex-hint")
        self.classic = ClassicPanel(self)
        self.setting("classic", self.classic.model, recompute=False)
        self._graph: nx.Graph
        self._drawn: object = None
        self._seen: Corpus | None = None
        self._followed = False  # Whether the chosen topic comes from the Evolution tab.
        self._words: dict[str, Node] = {}
        self._detail = row(
            column(self._name, self.cloud, classes="ex-grow"), column(self.ranked), classes="ex-detail"
        )
        bar = row(self.view, self._back, self._hint, classes="ex-toolbar")
        main = [bar, self.network, self._detail, self.classic]
        self.arrange(controls=[top, near], folded=folded, side=[self.list], main=main)
        self.session.on_rename.append(self.redraw)

    def start(self) -> None:
        self.near.value = ""

    def compute(self, corpus: Corpus, *, near: str, **options: Any) -> Topics | Neighbours:
        return (
            around(corpus, near.strip(), max(options["terms"], 1))
            if near.strip()
            else topics(corpus, **options)
        )

    def settings_of(self, result: Topics | Neighbours) -> dict[str, Any]:
        if isinstance(result, Neighbours):
            names = " + ".join(node.label for node in result.centre)
            return {"near": names, "terms": max(len(result.entities), len(result.terms))}
        self.session.names |= {entities.own_label(topic): topic.name for topic in result.topics if topic.name}
        return result.options

    def activate(self, active: bool = True) -> None:
        self._followed = active and self.session.topic is not None
        entities.follow_topic(self, active)
        super().activate(active)

    def draw(self, result: Topics | Neighbours) -> None:
        reveal(self.view, isinstance(result, Topics))
        reveal(self._back, isinstance(result, Neighbours))
        is_classic = isinstance(result, Topics) and self.view.value == "classic"
        for part in (self.network, self._detail, self.classic):
            reveal(part, is_classic == (part is self.classic))
        can_expand = result.nodes.kind == "names" and not is_classic
        self._hint.write("Click for the documents." + " Double-click a name to expand it." * can_expand)
        if isinstance(result, Neighbours):
            self._draw_neighbours(result)
        else:
            self._draw_topics(result)

    def opening(self) -> Evidence:
        return self._evidence()

    @property
    def topic(self) -> Topic:
        """The topic whose cloud and terms are on view."""
        return (
            self.result.topic
            if isinstance(self.result, Neighbours)
            else self.result.topics[self.chosen.value - 1]
        )

    def _draw_topics(self, found: Topics) -> None:
        if not found.topics:
            raise InputError(found.note)
        is_other = self._seen not in (None, found.corpus)
        if (is_other and not self._followed) or not 1 <= self.chosen.value <= len(found.topics):
            self._quietly(lambda: setattr(self.chosen, "value", 1))
        self._seen, self._followed = found.corpus, False
        self.result = found = entities.named(found, self.session)
        topic, left_out = self.topic, len(found.uncovered())
        rest = [Item(UNCOVERED, "In none of these", f"{left_out:,}", colour=palette.LINE)] if left_out else []
        self.list.show([*entities.topic_items(found), *rest], chosen=topic.id, title="Topics")
        if self.view.value == "classic":
            self.classic.show(found)
        elif self.view.value == "one":
            self._draw_network(topic.graph, topic.label, same_as=(topic.links,))
        else:
            names = max(2, round(NAMES_IN_VIEW / len(found.topics)))
            graph = graph_of(entities.outline(one, names) for one in found.topics)
            for *_, edge in graph.edges(data=True):
                edge["colour"] = palette.blend(entities.topic_colour(edge["topics"][0]), "#ffffff", 0.3)
            title = f"The main {found.nodes.kind} of {counted(len(found.topics), 'topic')}"
            self._draw_network(graph, title, same_as=[one.links for one in found.topics])
        self._name.write(NAME.format(entities.topic_colour(topic.id), topic.label))
        if self.view.value != "classic":
            self._count(lambda counts: self._draw_words(topic, entities.topic_colour(topic.id), counts))

    def _draw_neighbours(self, found: Neighbours) -> None:
        if not found.links:
            raise InputError(f"{found.note} Nothing stands beside that in two of them.")
        self._draw_network(found.graph, f"Around {found.topic.label}", same_as=(found.links,))
        self._name.write(Markup('<h3 class="ex-heading">{}</h3>').format(found.topic.label))

        def draw_lists(counts: dict[Node, int]) -> None:
            items = (
                _item(node, found.entities, counts[node], entities.TYPES[node.type])
                for node in found.entities
            )
            self.list.show(items, title="Nearest names")
            self._draw_words(found.topic, palette.BLUE, counts)

        self._count(draw_lists)

    def _draw_network(self, graph: nx.Graph, title: str, *, same_as: Any) -> None:
        """Draw a graph, unless the one on view, perhaps expanded since, is made of the same links."""
        if (drawn := (title, list(same_as))) != self._drawn:
            self._drawn, self._graph = drawn, graph
            self.network.show(entities.dressed(graph), title=title, legend=entities.type_legend(graph))

    def _count(self, then: Callable[[dict[Node, int]], object]) -> None:
        """Count the documents of each node of the topic on view, which takes seconds in a large corpus."""
        found, topic = self.result, self.topic

        def work() -> dict[Node, int]:
            counts = {}
            for node in topic.entities | topic.terms:
                progress.report("Counting documents")
                counts[node] = len(_evidence(found, topic, node))
            return counts

        self.run(work, then)

    def _draw_words(self, topic: Topic, colour: str, counts: dict[Node, int]) -> None:
        centre = self.result.centre if isinstance(self.result, Neighbours) else ()
        names = {node: score for node, score in topic.entities.items() if node not in centre}
        weights = _levels(topic.terms) | _levels(names)
        self._words = {node.label: node for node in weights}
        self.cloud.show(
            {label: weights[node] for label, node in self._words.items()},
            colour={label: colour if node in names else "#45525f" for label, node in self._words.items()},
            tips={label: f"{label}: {counted(counts[node])}" for label, node in self._words.items()},
        )
        self.cloud.title = topic.label
        self.ranked.show(_item(node, topic.terms, counts[node]) for node in topic.terms)
        self.session.changed()

    def _evidence(self, *nodes: Node) -> Evidence:
        return _evidence(self.result, self.topic, *nodes)

    def _open_member(self, node: Node) -> None:
        self.session.open(self._evidence(node))

    def _open_word(self, word: str) -> None:
        self._open_member(self._words[word])

    def _pick(self, key: int | Node) -> None:
        if isinstance(key, Node):
            self._open_member(key)
        elif key == UNCOVERED:
            self.session.open(self.result.uncovered())
        else:
            self.session.open(self.result.evidence(self.result.topics[key - 1]))
            self.session.topic = self.chosen.value = key
            if self.view.value == "all":
                self.network.highlight(
                    node for node, within in self._graph.nodes(data="topics") if key in within
                )

    def _open_nodes(self, *keys: str) -> None:
        """One topic's own parts open its documents; all else opens those of the whole selection."""
        nodes, own = [node_at(self._graph, key) for key in keys], self.topic.graph
        is_focused = isinstance(self.result, Neighbours) or self.view.value == "one"
        is_own = all(node in self.topic.entities or node in self.topic.terms for node in nodes)
        self.network.highlight()
        if is_focused and is_own and (len(keys) == 1 or own.has_edge(*keys)):
            self.session.open(self._evidence(*nodes))
        else:
            self.session.open(self.result.nodes.meeting(self.result.corpus.rows, nodes))

    def _expand(self, key: str) -> None:
        node, corpus, before = node_at(self._graph, key), self.result.corpus, self._graph
        if node.type in ("term", "concept"):
            raise InputError(
                f"Only names can be expanded. To explore “{node.label}”, use it as the selection."
            )

        def add(found: Neighbours) -> None:
            if self._graph is not before:
                return
            graph, near = before.copy(), found.graph
            new = [other for other in near if other not in before and near.nodes[other]["type"] != "term"][
                :EXPANSION
            ]
            if not new:
                raise InputError(f"No other name stands beside {node.label} in two documents.")
            for other in new:
                graph.add_node(other, **near.nodes[other] | {"topics": []})
                graph.add_edge(key, other, **near.edges[key, other])
            self._graph, shown = graph, entities.dressed(graph)
            positions = arrange(shown, self.network.size, start=self.network.positions)
            self.network.show(shown, legend=entities.type_legend(graph), positions=positions)
            self.network.highlight([key, *graph[key]])

        self.run(lambda: neighbours(corpus, node, top=len(before) + EXPANSION), add)

    def _rename(self, name: str) -> None:
        self.session.rename(entities.own_label(self.topic), name)
