"""The Communities tab: a query's communities as word clouds, six at a time."""

from functools import partial
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.errors import InputError
from explorer.methods.communities import Communities, Community, communities, example_query
from explorer.methods.communities.finding import MOST_HOPS
from explorer.views import palette
from explorer.views.cloud import Cloud
from explorer.views.communities_detail import Detail, Statistics
from explorer.views.page import Page
from explorer.views.part import Choice, Html, html_button, reveal
from explorer.views.ranking import Item, Ranking
from explorer.wording import counted

PAGE = 6
LISTED = 100
LINKS = {
    "Automatic": "auto",
    "Links in the file": "stated",
    "Shared authors": "authors",
    "Replies and mentions": "mentions",
    "Shared names, similar text": "similarity",
}


class CommunitiesPage(Page):
    result: Communities

    def build(self) -> None:
        box = widgets.Text(description="Communities around", placeholder='words or a "quoted phrase"')
        self.query = self.setting("query", box)
        gamma = self.setting("gamma", widgets.IntSlider(2, min=0, max=MOST_HOPS, description="Hop number"))
        ratio = self.setting(
            "ratio", widgets.FloatSlider(0.25, min=0, max=1, step=0.01, description="Correlation ratio")
        )
        links = self.setting("links", widgets.Dropdown(options=LINKS, description="Links"))
        rules = self.setting(
            "rules", Choice({"Explorer's": "explorer", "The paper's": "paper"}, description="Rules")
        )
        measures = {"Weighted Jaccard": "jaccard", "Equation 1": "equation1"}
        measure = self.setting("measure", Choice(measures, description="Correlation"))
        views = Choice({"Clouds": "clouds", "Statistics": "statistics"}, description="Show")
        self.view = self.setting("view", views, recompute=False)
        self.first = 0
        self.bar = Html(
            actions={
                "turn": lambda first: self.show_clouds(int(first)),
                "statistics": self.show_statistics,
                "lone": lambda: self.session.open(
                    self.result.rows_evidence("In no community", self.result.lone)
                ),
            },
            classes="ex-pager",
        )
        self.list = Ranking(self.show_community)
        self.clouds = [
            Cloud(partial(self._open_word, slot), partial(self._open_cloud, slot), size=(330, 150))
            for slot in range(PAGE)
        ]
        for cloud in self.clouds:
            cloud.add_class("ex-card")
        self.grid = widgets.Box(self.clouds, _dom_classes=("ex-cloud-grid", "ex-grow"))
        self.detail, self.statistics = Detail(self.session), Statistics(self.session)
        self.views = (self.grid, self.detail, self.statistics)
        self.arrange(
            controls=[box, gamma, ratio, links],
            folded=[rules, measure],
            side=[self.list],
            main=[self.bar, *self.views],
        )

    def start(self) -> None:
        self.query.value = self.session.demo.query if self.session.demo else ""
        self.restore({"links": "auto"})

    def compute(self, corpus: Corpus, *_: Any, **settings: Any) -> Communities:
        """With an empty box: the page's own search, or else a subject of the selection."""
        query = settings.pop("query").strip() or self.session.filters.query or example_query(corpus)
        return communities(corpus, query, **settings)

    def settings_of(self, result: Communities) -> dict[str, Any]:
        return result.settings

    def draw(self, result: Communities) -> None:
        if not len(result):
            raise InputError(result.note)
        self.query.placeholder = result.settings["query"]
        self.list.show(
            Item(
                position,
                f"{community.id}. {community.label}",
                f"{len(community.rows):,}",
                colour=palette.colour(position),
            )
            for position, community in zip(range(LISTED), result, strict=False)
        )
        if self.view.value == "statistics":
            self.show_statistics()
        else:
            self.show_clouds(0)

    def opening(self) -> Evidence:
        return self.result.evidence()

    def show_clouds(self, first: int) -> None:
        self.first, count = first, len(self.result)
        for position, cloud in enumerate(self.clouds, first):
            reveal(cloud, position < count)
            if position < count:
                self._fill(cloud, self.result[position])
        self.list.choose(None)
        turns = Markup("<span>{}–{} of {:,}</span>").format(first + 1, min(first + PAGE, count), count)
        for label, target in ("Previous", first - PAGE), ("Next", first + PAGE):
            turns += html_button(label, f"turn:{target}", disabled=not 0 <= target < count)
        self._switch(self.grid, turns)

    def show_community(self, position: int) -> None:
        self.list.choose(position)
        self.detail.show(self.result, self.result[position])
        self._switch(self.detail)
        self.session.open(self.result.evidence(self.result[position]))

    def show_statistics(self) -> None:
        self.list.choose(None)
        self.statistics.show(self.result)
        self._switch(self.statistics)

    def _switch(self, view: widgets.Box, turns: str = "") -> None:
        for other in self.views:
            reveal(other, other is view)
        self._quietly(
            lambda: setattr(self.view, "value", "statistics" if view is self.statistics else "clouds")
        )
        self.session.changed()
        result = self.result
        count = f"{len(result):,} communit{'y' if len(result) == 1 else 'ies'}"
        self.bar.write(
            Markup('{}<span class="ex-around">around <b>{}</b></span>{}{}').format(
                html_button(count, "statistics", "ex-link", title="Statistics across and within communities"),
                result.query.reading,
                html_button(f"{len(result.lone):,} in none", "lone", "ex-link") if len(result.lone) else "",
                turns or html_button("Back to the clouds", f"turn:{self.first}"),
            )
        )

    def _fill(self, cloud: Cloud, community: Community) -> None:
        words = community.words.rows(named=True)
        topics = "".join(f"\n{word['word']}: {word['iscore']:,.0f}" for word in words[:5])
        cloud.show(
            {word["word"]: word["weight"] for word in words},
            title=f"{community.id}. {community.label}",
            caption=counted(len(community.rows)),
            tip=f"Top topics and their iScores{topics}\nCommunity score: {community.score:,.1f}",
            colour=palette.colour(community.id - 1),
            tips={
                word[
                    "word"
                ]: f"{word['word']}\niScore {word['iscore']:,.0f} in this cloud, {word['total']:,.0f} in all"
                for word in words
            },
        )

    def _open_word(self, slot: int, word: str) -> None:
        self.session.open(self.result.word_evidence(word, self.result[self.first + slot]))

    def _open_cloud(self, slot: int) -> None:
        self.show_community(self.first + slot)
