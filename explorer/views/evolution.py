"""The Evolution tab: topics over time and by source, and two networks side by side."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import ipywidgets as widgets

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.corpus.index import NO_DATE
from explorer.corpus.periods import PERIODS, fitting_unit
from explorer.errors import InputError
from explorer.methods.evolution import Comparison, Evolution, evolution
from explorer.methods.topics import Topic, Topics, topics
from explorer.views import entities, palette
from explorer.views.evolution_charts import Charts, Series
from explorer.views.evolution_figures import busy_days
from explorer.views.evolution_sides import Sides, choices, compared
from explorer.views.page import Page
from explorer.views.part import Choice, reveal
from explorer.views.ranking import Item, Ranking
from explorer.wording import counted

VIEWS = {"Over time": "time", "Source × time": "sources", "Source × topic": "table", "Side by side": "sides"}
SELECTION = 0  # The list's key for the search itself, counted as if it were a topic.


@dataclass(frozen=True)
class Answer:
    """`result` counts the topics, and `search` the selection among all documents of its dates and sources."""

    result: Evolution
    search: Evolution | None = None
    sides: tuple[Comparison, list[str]] | None = None


class EvolutionPage(Page):
    def build(self) -> None:
        self.view = self.setting("view", Choice(VIEWS, description="Show"))
        units = Choice({unit.capitalize(): unit for unit in PERIODS}, description="Period", value="month")
        self.period = self.setting("period", units)
        measure = Choice({"Documents": "count", "Share": "share"}, description="Measure")
        self.measure = self.setting("measure", measure, recompute=False)
        self.chosen = self.setting("topic", widgets.IntText(SELECTION), recompute=False)
        strays = widgets.Checkbox(False, description="Show stray dates too", indent=False)
        self.strays = self.setting("strays", strays, recompute=False)
        top = entities.Amount(10, min=1, max=entities.MOST_TOPICS, description="Number of topics")
        folded = [self.setting("top", top), self.strays, *entities.discovery_controls(self)]

        self.list = Ranking(self._pick, title="Topics", unit="documents")
        self.charts = Charts(self.session)
        self.sides = Sides(self.session, [self.setting(side, widgets.Text()) for side in ("first", "second")])
        self._topics = lru_cache(maxsize=1)(topics)
        self.view.add_class("ex-two-by-two")
        self.view.observe(self._reveal_controls, "value")
        main = [self.charts.widget, self.sides.widget]
        self.arrange(controls=[self.view, units, measure], folded=folded, side=[self.list], main=main)
        self.session.on_rename.append(self.redraw)

    def start(self) -> None:
        index = self.session.whole.index
        self.period.value = fitting_unit(self.session.whole)
        self.view.value = "table" if index.sources and (index.days == NO_DATE).all() else "time"

    def compute(
        self, corpus: Corpus, *, view: str, period: str, first: str, second: str, **options: Any
    ) -> Answer:
        if view == "table" or view == "sides" and (corpus.index.days[corpus.rows] == NO_DATE).all():
            period = "all"
        by = "source" if view in ("sources", "table") else None
        result = evolution(self._topics(corpus, **options), period=period, by=by)
        if view == "sides":
            return Answer(result, sides=compared(result, (first, second)))
        return self._with_search(result)

    def _with_search(self, result: Evolution) -> Answer:
        corpus, among = result.corpus, self.session.filtered(self.session.filters)
        # What a search left out, such as reposts, must not thin the share of a category chosen after it.
        if not self.session.steps:
            among = replace(among, steps=tuple(step for step in among.steps if not step.query))
        if len(among) == len(corpus) or result.search:
            return Answer(result)
        name = " › ".join(step for step in corpus.trail if step not in among.trail)
        search = Topic(SELECTION, {}, {}, [], 0, corpus.rows, name or "The selection")
        period = result.periods.unit if result.periods else "all"
        alone = Topics(among, result.topics.nodes, [search])
        return Answer(result, evolution(alone, period=period, by=result.by))

    def adopt(self, result: Evolution | Comparison) -> None:
        if isinstance(result, Comparison):
            whole = evolution(result.corpus, period="all")
            super().adopt(Answer(whole, sides=(result, [])))
        else:
            super().adopt(self._with_search(result))

    def settings_of(self, answer: Answer) -> dict[str, Any]:
        result = answer.result
        view = (
            "sides" if answer.sides else "table" if not result.periods else "sources" if result.by else "time"
        )
        self.session.names |= {entities.own_label(one): one.name for one in result.topics.topics if one.name}
        return (
            result.topics.options
            | {"view": view, "topic": SELECTION if answer.search else 1}
            | ({"period": result.periods.unit} if result.periods else {})
        )

    def activate(self, active: bool = True) -> None:
        entities.follow_topic(self, active)
        super().activate(active)

    def draw(self, answer: Answer) -> None:
        view, search = self.view.value, answer.search
        counts = replace(answer.result, topics=entities.named(answer.result.topics, self.session))
        everything = [Series(counts, topic) for topic in counts.topics.topics]
        items = list(entities.topic_items(counts.topics))
        self._series: dict[Any, Series] = {line.topic.id: line for line in everything}
        if search:
            self._series = {SELECTION: Series(search, search.topics.topics[0]), **self._series}
            among = f"among {counted(len(search.corpus))}"
            items.insert(
                0,
                Item(
                    SELECTION,
                    search.topics.topics[0].label,
                    f"{len(counts.corpus):,}",
                    among,
                    colour=palette.MUTED,
                ),
            )
        number = self.chosen.value if self.chosen.value in self._series else next(iter(self._series), None)
        self.list.show(items, chosen=number)
        reveal(self.charts.widget, not answer.sides)
        reveal(self.sides.widget, bool(answer.sides))
        if answer.sides:
            self.result, names = answer.sides
            self.say(self.sides.show(self.result, names, list(choices(counts)) if names else []))
            return
        if number is None:
            raise InputError(counts.note)
        focus = self._series[number]
        is_search = view == "sources" and number == SELECTION
        self.result = replace(focus.result, search=counts.topics) if is_search else counts
        self.charts.as_share = self.measure.value == "share"
        self.charts.days = None if self.strays.value else busy_days(search or counts)
        if view == "table":
            self.charts.by_source(list(self._series.values()))
        elif view == "sources":
            self.charts.sources_over_time(focus)
        else:
            self.charts.over_time(focus, everything)
        self.say(" ".join([counts.note, *self.charts.notes.values()]))

    def opening(self) -> Evidence | None:
        line = self._series.get(self.list.chosen)
        return line.result.evidence(line.topic) if line and line.topic.id else None

    def _reveal_controls(self, _: object = None) -> None:
        reveal(self.period, self.view.value != "table")
        reveal(self.measure, self.view.value != "sides")

    def _pick(self, number: int) -> None:
        line = self._series[number]
        self.session.open(line.result.evidence(line.topic) if number else None)
        self.session.topic = self.chosen.value = number
