"""The Trends tab: what is hot, rising and predicted on any past date, who was early, and the track record."""

from itertools import islice
from typing import Any

import ipywidgets as widgets
from markupsafe import Markup

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.errors import InputError
from explorer.methods.trends import Trends, trends
from explorer.methods.trends.replay import Story
from explorer.methods.trends.result import NO_PAST
from explorer.methods.trends.settings import DEFAULTS, MOST_USED
from explorer.views import palette
from explorer.views import trends_figures as figures
from explorer.views.chart import Chart
from explorer.views.network import Network
from explorer.views.page import Page
from explorer.views.part import Choice, Html, button, column, html_button, reveal, row
from explorer.views.ranking import HEAD, Item, Ranking
from explorer.wording import percent

_AUTHORS_LISTED, _BREAKOUTS_LISTED = 30, 150
_WORTH_A_LOOK = 0.1  # the chance from which a prediction is drawn before what is hot
_DETAIL_LENGTH = 36
_OPTIONS = {
    "cycle": ("Step", {"From the data": "", **{unit.title(): unit for unit in DEFAULTS}}),
    "by": ("Who counts", {"Authors, or else sources": "authors", "Sources": "source"}),
    "hot": (
        "Hot means",
        {"Far above its own past": "breakout", f"Among the {MOST_USED} most used": "frequent"},
    ),
    "domains": ("Domains", {"k-means": "kmeans", "Hierarchical": "hierarchical", "Fuzzy": "fuzzy"}),
}


class TrendsPage(Page):
    result: Trends

    def build(self) -> None:
        views = {"Phrases": "phrases", "Leaders": "leaders", "Track record": "record"}
        self.view = self.setting("view", Choice(views, description="Show"), recompute=False)
        forecasts = Choice(
            {"History and trust": "explorer", "Trust alone": "trust"}, description="Forecast from"
        )
        self.forecast = self.setting("forecast", forecasts, recompute=False)
        self.date = self.setting("date", widgets.Text(), recompute=False)
        options = [
            self.setting(name, widgets.Dropdown(options=choices, description=label))
            for name, (label, choices) in _OPTIONS.items()
        ]
        self.slider = widgets.IntSlider(readout=False, continuous_update=False, description="Replay")
        self.slider.add_class("ex-grow").observe(self._slid, "value")
        self._today = Html(classes="ex-today", actions={"step": lambda by: self.step(int(by))})
        skip = button("Previous breakout", self.to_last_breakout)
        self._timeline = row(self.slider, self._today, skip, classes="ex-timeline")

        self.predicted = Ranking(self.pick, empty="Nothing at this date.", unit="chance")
        self.stirring = Ranking(
            self.pick, title="Hot and rising", empty="Nothing at this date.", unit="documents"
        )
        self.backers = Ranking(self.open_backer, title="Who uses it", unit="documents")
        self.curve, self._why = Chart(self.open_point, title="Support"), Html()
        self.landmarks = Chart(self.open_landmark, title="What broke out when")
        self._caption, self._lack = Html(), Html(classes="ex-hint")
        charts = column(self.curve, self._caption, self.landmarks, classes="ex-grow")
        below = row(charts, column(self.backers, self.stirring, classes="ex-lists"), classes="ex-grow")
        self.domains = Ranking(self.pick_domain, title="Domains", empty="Nobody has been early yet.")
        self.network = Network(self.open_node, self.open_edge, title="Who is usually early", size=(710, 340))
        self.leaders = Ranking(self.open_leader, columns=("Leader", "Trust", "Early on"))
        self.record, self._verdict = Chart(title="Track record"), Html()
        self.chances = Ranking(
            lambda _: None, columns=("Stated chance", "Predictions", "Stated on average", "Came true")
        )
        self.breakouts = Ranking(self.replay_breakout, title="Breakouts, newest first", empty="None so far.")
        table, chances = row(self.leaders, classes="ex-below"), row(self.chances)
        self._parts = {
            "phrases": (self.predicted, column(self._why, below, classes="ex-grow")),
            "leaders": (self.domains, column(self.network, table, classes="ex-grow")),
            "record": (self.breakouts, column(self._verdict, self.record, chances, classes="ex-grow")),
        }
        side, main = zip(*self._parts.values(), strict=True)
        folded = [self.forecast, *options]
        self.arrange(
            controls=[self.view], folded=folded, side=[self._lack, *side], main=[self._timeline, *main]
        )
        self.story: Story | None = None
        self._followed = ""  # the phrase that the user chose, kept on view while the date moves

    def start(self) -> None:
        self.date.value = self._followed = ""

    def compute(self, corpus: Corpus, *_: Any, cycle: str = "", **settings: Any) -> Trends:
        return trends(corpus, cycle=cycle or None, **settings)

    def settings_of(self, result: Trends) -> dict[str, Any]:
        options = {name: getattr(result.settings, name) for name in _OPTIONS}
        return {"forecast": result.forecast, "date": result.date, **options}

    def draw(self, result: Trends) -> None:
        date = self.date.value or result.lively_date
        if result.watch.stream.cycle_of(date) < result.watch.stream.cycles[0]:
            date = result.dates[0]
        shown = self.result = result.at(date, forecast=self.forecast.value)
        is_moved = not self.date.value and shown.date != result.dates[-1] and result.can_forecast
        self.say("Little stirs on the last date, so this is a livelier one. " * is_moved + shown.note)
        self._position = shown.dates.index(shown.date)
        self.slider.unobserve(self._slid, "value")
        self.slider.max, self.slider.value = len(shown.dates) - 1, self._position
        self.slider.observe(self._slid, "value")
        earlier = html_button("‹", "step:-1", aria_label="Earlier")
        today = Markup("<b>{}</b>").format(shown.short(shown.date))
        self._today.write(earlier + today + html_button("›", "step:1", aria_label="Later"))
        for name, parts in self._parts.items():
            for part in parts:
                reveal(part, name == self.view.value)
        reveal(self._lack, self.view.value == "phrases" and not shown.can_forecast)
        reveal(self._timeline, self.view.value != "record")
        {"phrases": self._draw_phrases, "leaders": self._draw_leaders, "record": self._draw_record}[
            self.view.value
        ]()

    def opening(self) -> Evidence | None:
        return self.result.evidence(self.story) if self.story and self.view.value == "phrases" else None

    def step(self, cycles: int) -> None:
        self.date.value = self.result.dates[min(max(self._position + cycles, 0), len(self.result.dates) - 1)]

    def to_last_breakout(self) -> None:
        earlier = self.result.at(self.result.dates[max(self._position - 1, 0)]).breakouts(last=1)
        if not earlier:
            raise InputError("Nothing broke out before this date.")
        self.replay_breakout(earlier[0])

    def replay_breakout(self, story: Story) -> None:
        self._followed, then = story.phrase, self.result.at(story.date)
        self.date.value, self.view.value = then.date, "phrases"
        self.session.open(then.evidence(story))

    def pick(self, story: Story) -> None:
        self._followed = story.phrase
        self._draw_story(story)
        self.session.open(self.result.evidence(story))

    def open_point(self, _: int, point: int) -> None:
        if self.story:
            self.session.open(self.result.evidence(self.story, date=self._curve_dates[point]))

    def open_landmark(self, _: int, point: int) -> None:
        self.replay_breakout(self.result.landmarks[point])

    def open_backer(self, author: str) -> None:
        if self.story:
            self.session.open(self.result.evidence(self.story, author=author))

    def pick_domain(self, domain: int) -> None:
        self._draw_domain(domain)
        self.network.highlight([("domain", domain), *self.network.graph[("domain", domain)]])
        self.session.open(self.result.lead_evidence(domain=domain))

    def open_leader(self, key: tuple[int, str]) -> None:
        self.session.open(self.result.lead_evidence(domain=key[0], author=key[1]))

    def open_node(self, node: tuple[str, Any]) -> None:
        if node[0] == "domain":
            return self.pick_domain(node[1])
        self.network.highlight([node, *self.network.graph[node]])
        return self.session.open(self.result.lead_evidence(author=node[1]))

    def open_edge(self, *ends: tuple[str, Any]) -> None:
        self.session.open(self.result.lead_evidence(**dict(ends)))

    def _slid(self, change: dict[str, Any]) -> None:
        self.step(change["new"] - self._position)

    def _draw_phrases(self) -> None:
        result = self.result
        self.stirring.show(map(self._stirring, [*result.hot, *result.rising]))
        self.landmarks.show(figures.landmark_figure(result))
        reveal(self.landmarks, bool(result.landmarks))
        none = Markup('<p class="ex-hint">Nothing has broken out yet.</p>') * (not result.landmarks)
        self._caption.write(HEAD.format(self.landmarks.title, "documents at the peak") + none)
        likely = [story for story in result.predicted if story.score >= _WORTH_A_LOOK]
        stories = [*likely, *result.hot, *result.predicted, *result.rising]
        followed = [story for story in stories if story.phrase == self._followed]
        if result.can_forecast:
            self.predicted.on_click = self.pick
            self.predicted.unit = "chance" if result.forecast == "explorer" else "belief"
            title = f"Hot within {result.span(result.settings.horizon)}?"
            self.predicted.show(map(self._prediction, result.predicted), title=title)
        else:
            self._lack.write(
                f"There are too few documents per {result.settings.cycle} to tell what comes next. "
                "This is what broke out."
            )
            self.predicted.on_click, self.predicted.unit = self.replay_breakout, ""
            self.predicted.show(self._past_breakouts(), title=self.breakouts.title)
        self._draw_story(next(iter(followed + stories), None))

    def _stirring(self, story: Story) -> Item:
        is_hot = story.outcome == "hot"
        return Item(
            story,
            story.phrase,
            value=f"{story.documents:,}",
            detail=" · ".join(
                filter(None, ["hot" if is_hot else "rising", ", ".join(figures.company(story))])
            ),
            colour=palette.RED if is_hot else palette.BLUE,
            tip=figures.reasons(self.result, story),
        )

    def _past_breakouts(self) -> list[Item]:
        return [
            Item(story, story.phrase, self.result.short(story.date), ", ".join(figures.company(story)))
            for story in self.result.at(None).breakouts(last=_BREAKOUTS_LISTED)[::-1]
        ]

    def _prediction(self, story: Story) -> Item:
        is_chance = self.result.forecast == "explorer"
        mark = {"came true": "✓ ", "missed": "✗ "}.get(story.outcome, "")
        outcome = mark + figures.outcome(self.result, story)
        details = (f"{outcome} · {variant}" for variant in figures.company(story))
        return Item(
            story,
            story.phrase,
            value=percent(min(max(story.score, 0.001), 0.999)) if is_chance else f"{story.score:.1f}",
            detail=next((detail for detail in details if len(detail) <= _DETAIL_LENGTH), outcome),
            colour=figures.OUTCOME_COLOURS[story.outcome],
            tip=figures.reasons(self.result, story),
        )

    def _draw_story(self, story: Story | None) -> None:
        self.story, result = story, self.result
        for ranking in self.predicted, self.stirring:
            ranking.choose(story)
        for part in self.curve, self.backers:
            reveal(part, story is not None)
        if story is None:
            why = NO_PAST if result.lacks_past else "No phrase stands out at this date."
            return self._why.write(f"{why} Move the slider to another.")
        self._why.write(Markup("<h2>{}</h2><p>{}</p>").format(story.phrase, figures.reasons(result, story)))
        curve = result.curve(story)
        self._curve_dates, self.curve.title = curve.dates, story.phrase
        self.curve.show(figures.curve_figure(result, story, curve))
        parts = {leader.name: figures.part_played(story, leader) for leader in story.leaders}
        return self.backers.show(
            Item(name, name, value=f"{documents:,}", detail=parts.get(name, ""))
            for name, documents in islice(result.authors(story).items(), _AUTHORS_LISTED)
        )

    def _draw_leaders(self) -> None:
        domains = self.result.domains
        chosen = self.domains.chosen
        self.domains.show(
            Item(
                domain.id,
                domain.label,
                detail=", ".join(leader.name for leader in domain.leaders[:3]),
                colour=palette.colour(at),
            )
            for at, domain in enumerate(domains)
        )
        self.network.show(figures.leader_graph(self.result))
        known = [domain.id for domain in domains]
        self._draw_domain(chosen if chosen in known else next(iter(known), None))

    def _draw_domain(self, chosen: Any) -> None:
        self.domains.choose(chosen)
        domain = next((domain for domain in self.result.domains if domain.id == chosen), None)
        items = [
            Item(
                (chosen, leader.name),
                leader.name,
                cells=(f"{leader.trust:.2f}", ", ".join(leader.phrases[:4])),
            )
            for leader in (domain.leaders if domain else ())
        ]
        self.leaders.show(items, title=f"Leaders on {domain.label}" if domain else "")

    def _draw_record(self) -> None:
        result = self.result
        records = result.backtest_records()
        heading = "How often was it right?" if result.can_forecast else "No forecast"
        self._verdict.write(Markup("<h2>{}</h2><p>{}</p>").format(heading, result.verdict))
        for part in self.record, self.chances:
            reveal(part, bool(records))
        self.record.show(figures.record_figure(records))
        self.chances.show(
            Item(
                band["from"],
                f"{band['from']:.0%} to {band['to']:.0%}",
                cells=(f"{band['predictions']:,}", percent(band["stated"]), percent(band["came_true"])),
            )
            for band in result.calibration_records()
        )
        self.breakouts.show(self._past_breakouts())
