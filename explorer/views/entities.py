"""What the Topics and Evolution tabs share: how topics are asked for, named, listed and drawn."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import ipywidgets as widgets
import traitlets

from explorer.arrays import best
from explorer.corpus.corpus import Corpus
from explorer.methods.topics import Link, Node, Topic, Topics
from explorer.views import palette
from explorer.views.page import Page
from explorer.views.ranking import Item
from explorer.views.session import Session
from explorer.wording import counted

if TYPE_CHECKING:
    import networkx as nx

MOST_TOPICS = 60
TYPES = {
    "person": palette.RED,
    "organisation": palette.BLUE,
    "place": palette.GREEN,
    "other": palette.PINK,
    "term": palette.GREY,
}
ROLES = {"seed": palette.MUTED, "external": palette.GREY, "term": "#c3ccd5"}
NODES = {"Names, if there are enough": "auto", "Names": "names", "Key words": "words"}
RULES = {"Explorer's": "explorer", "The paper's": "paper", "The slides' weight alone": "slides"}


class Amount(widgets.IntSlider):
    """A slider that grows to hold a larger value from Python, an address or a settings file."""

    max: int

    @traitlets.validate("value")
    def _validate_value(self, proposal: dict[str, int]) -> int:
        self.max = max(self.max, proposal["value"])
        return max(self.min, proposal["value"])


def discovery_controls(page: Page) -> list[widgets.Widget]:
    """The settings that decide which topics are found, beside their number."""
    return [
        page.setting("nodes", widgets.Dropdown(options=NODES, description="Build topics around")),
        page.setting("rules", widgets.Dropdown(options=RULES, description="Rules")),
        page.setting("merge", widgets.Checkbox(True, description="Merge seeds into stories", indent=False)),
    ]


def follow_topic(page: Page, active: bool) -> None:
    """A tab that comes into view turns to the topic that was last chosen on the other."""
    if active and page.session.topic is not None:
        page.restore({"topic": page.session.topic, "top": max(page.settings["top"], page.session.topic)})
        page.session.topic = None


def own_label(topic: Topic) -> str:
    """A topic's label before any renaming."""
    return replace(topic, name="").label


def named(found: Topics, session: Session) -> Topics:
    """The topics under the names that the user gave them."""
    return found.renamed({topic.id: session.names.get(own_label(topic), "") for topic in found.topics})


def topic_colour(number: int) -> str:
    return palette.colour(number - 1)


def source_colours(whole: Corpus, sources: Sequence[str]) -> list[str]:
    """Each source's colour, by its size in the whole corpus so that it keeps it; or else a spare one."""
    largest = [whole.index.sources[at] for at in best(whole.source_sizes[:-1], len(palette.SERIES))]
    own = {
        source: colour for source, colour in zip(largest, palette.SERIES, strict=False) if source in sources
    }
    spare = (colour for colour in palette.SERIES if colour not in own.values())
    return [own.get(source) or next(spare, palette.GREY) for source in sources]


def topic_items(found: Topics) -> Iterator[Item]:
    for topic in found.topics:
        terms = ", ".join(node.label for node in list(topic.terms)[:8])
        tip = f"{topic.id}. {topic.label}\n{terms}\n{counted(len(topic.rows))}"
        yield Item(
            topic.id, topic.label, f"{len(topic.rows):,}", terms, colour=topic_colour(topic.id), tip=tip
        )


def outline(topic: Topic, names: int) -> Topic:
    """A topic cut down to the seeds among its first few names, and their outside names."""
    kept: set[Node] = set()
    links: list[Link] = []
    for link in topic.links:
        ends = {link.one, link.other}
        if link.role == "seed" and len(kept | ends) <= names and (not kept or kept & ends):
            kept |= ends
            links.append(link)
    outside = [link for link in topic.links if link.role == "external" and link.one in kept]
    return replace(topic, links=links + outside)


def dressed(graph: nx.Graph) -> nx.Graph:
    """A copy of a topic graph to draw: nodes sized by their edges, and coloured by type or else by topic."""
    graph = graph.copy()
    for node, about in graph.nodes(data=True):
        is_term = about["type"] == "term"
        size = 0 if is_term else 1 + graph.degree(node)
        colour = topic_colour(about["topics"][0]) if about["type"] == "concept" else TYPES[about["type"]]
        about.update(colour=colour, size=size, tip=f"{about['label']} ({about['type']})")
    for first, second, about in graph.edges(data=True):
        about["tip"] = f"{graph.nodes[first]['label']} + {graph.nodes[second]['label']}"
        # Seeds and other edges are weighed on different scales, so only the seeds' weights are drawn.
        about["weight"] = about["weight"] if about["role"] == "seed" else 0
        about.setdefault("colour", ROLES[about["role"]])
        about["dashed"] = about["role"] == "external"
    return graph


def type_legend(graph: nx.Graph) -> dict[str, str]:
    present = {kind for _, kind in graph.nodes(data="type")}
    return {kind.capitalize(): colour for kind, colour in TYPES.items() if kind in present}
