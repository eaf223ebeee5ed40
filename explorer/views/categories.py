"""The Categories tab: the user's own names, each with its phrases, its documents and its share."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.methods.categories import Categories, Category, categories, example_names
from explorer.methods.categories.guiding import KEPT
from explorer.methods.categories.naming import read_names
from explorer.views import palette
from explorer.views.categories_phrases import Clouds, Columns
from explorer.views.categories_shares import Shares
from explorer.views.network import Network
from explorer.views.page import Page
from explorer.views.part import Choice, Html, column, html_button, reveal
from explorer.views.ranking import Item, Ranking
from explorer.wording import percent

HIGHEST_KAPPA = 4.0  # the slider's end, which stands for everything above it too
VIEWS = {"Phrases": "phrases", "Map": "map", "Over time": "time", "By source": "source"}
READINGS = {
    "Let the documents decide": "auto",
    "Sections that share out the corpus": "sections",
    "Subjects of some documents": "subjects",
}
HINT = "Such as “sport + golf - betting, health”. Point at a phrase to accept or reject it."


class CategoriesPage(Page):
    def build(self) -> None:
        self.names = self.setting(
            "names", widgets.Text(description="Category names", placeholder="sport, health")
        )
        kappa = widgets.FloatRangeSlider(
            value=(0, HIGHEST_KAPPA),
            min=0,
            max=HIGHEST_KAPPA,
            step=0.1,
            readout_format=".1f",
            description="General to specific (κ)",
        )
        self.kappa = self.setting("kappa", kappa, recompute=False)
        top = widgets.IntSlider(10, min=1, max=KEPT, description="Phrases for each name")
        self.top = self.setting("top", top, recompute=False)
        self.reading = self.setting(
            "reading", widgets.Dropdown(options=READINGS, description="The names are")
        )
        self.view = self.setting("view", Choice(VIEWS, description="Show"), recompute=False)
        self.shares = Shares(self.session.open)
        self.setting("period", self.shares.period, recompute=False)
        self.list = Ranking(self.open_category, title="Documents")
        self.edits = Html(actions={"undo": self._undo}, classes="ex-edits")
        self.columns = Columns(
            self.open_category,
            self.open_phrase,
            on_accept=partial(self._judge, Category.accepting),
            on_reject=partial(self._judge, Category.rejecting),
        )
        self.clouds = Clouds(self.open_category, self.open_phrase)
        self.phrases = column(self.columns, self.clouds, classes="ex-grow")
        self.map = Network(
            self._open_node, self._open_edge, title="Phrases beside their nearest", size=(712, 540)
        )
        self.arrange(
            controls=[self.names, Html(HINT, classes="ex-hint"), self.kappa],
            folded=[self.top, self.reading],
            side=[self.edits, self.list],
            main=[self.view, self.phrases, self.map, self.shares],
        )

    def start(self) -> None:
        self.names.value = ", ".join(self.session.demo.categories) if self.session.demo else ""

    def compute(self, corpus: Corpus, *, names: str, reading: str) -> Categories:
        return categories(corpus, names.strip() or map(Category, example_names(corpus)), reading=reading)

    def settings_of(self, result: Categories) -> dict[str, Any]:
        low, high = result.kappa or (0, HIGHEST_KAPPA)
        kappa = (min(low, HIGHEST_KAPPA), min(high, HIGHEST_KAPPA))
        return {"names": _typed(result), "kappa": kappa, "top": result.top, "reading": result.reading}

    def draw(self, result: Categories) -> None:
        low, high = self.kappa.value
        kappa = (low, high if high < HIGHEST_KAPPA else float("inf"))
        self.result = result = replace(result, top=self.top.value, kappa=kappa)
        if not self.names.value.strip():
            self._quietly(lambda: setattr(self.names, "value", _typed(result)))
            self.say(f"{result.note} These names are an example: type your own.")
        self._show_sizes(result)
        self._show_edits(result)
        view = self.view.value
        reveal(self.phrases, view == "phrases")
        reveal(self.map, view == "map")
        reveal(self.shares, view in ("time", "source"))
        if view == "phrases":
            self.columns.show(result)
            self.clouds.show(result)
        elif view == "map":
            self._show_map(result)
        else:
            self.shares.show(result, by_source=view == "source")

    def opening(self) -> Evidence:
        self.list.choose(self.result.names[0])
        return self.result.evidence(self.result.names[0])

    def open_category(self, name: str | None) -> None:
        self.list.choose(name or "")
        self.session.open(self.result.evidence(name or None))

    def open_phrase(self, name: str, *texts: str, own_only: bool = False) -> None:
        self.list.choose(None)
        self.run(partial(self.result.map_evidence, name, *texts, own_only=own_only), self._list)

    def _show_sizes(self, result: Categories) -> None:
        def item(key: str, label: str, colour: str) -> Item:
            size = len(result.rows(key or None))
            share = size / len(result.corpus)
            return Item(key, label, value=f"{size:,} · {percent(share)}", share=share, colour=colour)

        named = [item(name, name, palette.colour(place)) for place, name in enumerate(result.names)]
        self.list.show([*named, item("", "Unassigned", palette.GREY)])

    def _show_edits(self, result: Categories) -> None:
        chips = [
            html_button(
                f"{topic.name} {sign} {phrase} ×", f"undo:{place}:{phrase}", "", title="Take this back"
            )
            for place, topic in enumerate(result.topics)
            for sign, phrases in (("+", topic.category.seeds), ("−", topic.category.rejected))
            for phrase in phrases
        ]
        self.edits.write(Markup().join(chips))
        reveal(self.edits, bool(chips))

    def _show_map(self, result: Categories) -> None:
        colours = {name: palette.colour(place) for place, name in enumerate(result.names)}
        graph = result.graph.copy()
        for text, node in graph.nodes(data=True):
            node["colour"] = colours[node["category"]]
            if node["is_name"]:
                node.update(size=4, shape="round-rectangle")
            else:
                node.update(size=min(2, 0.4 / max(node["kappa"], 0.1)), tip=f"{text}, κ {node['kappa']:.2f}")
        for first, second, edge in graph.edges(data=True):
            is_bridge = graph.nodes[first]["category"] != graph.nodes[second]["category"]
            edge.update(dashed=is_bridge, tip=f"{first} and {second}, similarity {edge['weight']:.2f}")
        self.map.show(graph, legend=colours if len(colours) <= 6 else None)

    def _open_node(self, text: str) -> None:
        node = self.map.graph.nodes[text]
        if node["is_name"]:
            self.open_category(text)
        else:
            self.open_phrase(node["category"], text)

    def _open_edge(self, *ends: str) -> None:
        name, texts = (
            self.map.graph.nodes[ends[0]]["category"],
            [t for t in ends if t not in self.result.names],
        )
        self.open_phrase(name, *texts, own_only=len(texts) == 1)

    def _judge(self, verdict: Callable[[Category, str], Category], name: str, phrase: str) -> None:
        """Write the verdict into the names, which runs them again and keeps it in the address."""
        self._retype(name, lambda category: verdict(category, phrase))

    def _undo(self, address: str) -> None:
        place, _, phrase = address.partition(":")
        self._retype(self.result.names[int(place)], lambda category: category.forgetting(phrase))

    def _retype(self, name: str, change: Callable[[Category], Category]) -> None:
        # From the field and not the result, so that a second click need not wait for the first one's answer.
        typed = read_names(self.names.value)
        self.names.value = ", ".join(str(change(one) if one.name == name else one) for one in typed)


def _typed(result: Categories) -> str:
    return ", ".join(str(topic.category) for topic in result.topics)
