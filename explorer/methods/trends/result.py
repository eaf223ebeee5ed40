"""What a watch saw, read as of one date."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from explorer.corpus.corpus import Corpus
from explorer.corpus.evidence import Evidence
from explorer.corpus.periods import Day
from explorer.errors import check_choice
from explorer.methods.result import Result
from explorer.methods.trends.backtest import calibration, verdict
from explorer.methods.trends.overview import Overview
from explorer.methods.trends.phrases import OPENING
from explorer.methods.trends.replay import Curve, Domain, Replay, Story
from explorer.methods.trends.settings import MOST_USED, Settings
from explorer.methods.trends.watch import Watch

if TYPE_CHECKING:
    import networkx as nx

FORECASTS = ("explorer", "trust")
NO_PAST = "Too little came before this date to tell what is usual, so nothing is hot or predicted."


@dataclass(frozen=True, eq=False, repr=False)
class Trends(Result):
    """The forecast at the end of one cycle. Only outcomes, curves and the track record look further."""

    corpus: Corpus
    overview: Overview
    cycles: tuple[int, ...]  # those that the records cover; all else is as of the last
    forecast: str
    top: int

    @property
    def watch(self) -> Watch:
        return self.overview.watch

    @property
    def settings(self) -> Settings:
        return self.watch.stream.settings

    @property
    def date(self) -> str:
        return self.watch.stream.label(self.cycles[-1])

    @property
    def dates(self) -> list[str]:
        """The dates that can be replayed: the start of every cycle that has posts."""
        return self.watch.stream.busy_labels

    @property
    def voice(self) -> str:
        """Who counts: "author" or "source"."""
        return self.watch.stream.voice

    @property
    def repeats(self) -> int:
        """How many documents of one author or source add to a phrase's support at this date."""
        return int(self.watch.history.bars[self.cycles[-1]]["repeats"][0])

    @property
    def can_forecast(self) -> bool:
        """False where the documents are too few. There are then no predictions and no track record."""
        return self.overview.can_forecast

    @property
    def lacks_past(self) -> bool:
        """True at the start and after a long gap, while nothing can be hot. Nothing is predicted then."""
        return self._now.lacks_past

    @property
    def lively_date(self) -> str:
        """The date that the tab opens on: the last, unless little was expected then."""
        return self.watch.stream.label(self.overview.lively_cycle)

    @property
    def landmarks(self) -> list[Story]:
        """The dozen largest stories of all history, each at its peak, in the order in which they broke out."""
        return self.overview.landmarks

    def at(self, date: Day | None, *, forecast: str | None = None) -> "Trends":
        """The same history as of another date, or of the last one."""
        check_choice("forecast", forecast or self.forecast, FORECASTS)
        return replace(self, cycles=(self.watch.stream.cycle_at(date),), forecast=forecast or self.forecast)

    @cached_property
    def _now(self) -> Replay:
        return Replay(self.watch, self.cycles[-1])

    @cached_property
    def predicted(self) -> list[Story]:
        return self._now.stories(self.forecast, self.top) if self.can_forecast else []

    @cached_property
    def hot(self) -> list[Story]:
        return self._now.stories("hot")

    @cached_property
    def rising(self) -> list[Story]:
        """Used at least twice as much as usual and more than a cycle ago, but not yet hot."""
        return self._now.stories("rising", self.top)

    @cached_property
    def domains(self) -> list[Domain]:
        """The most trusted domains, with their leaders."""
        return self._now.domains()

    def curve(self, story: Story) -> Curve:
        return self._now.curve(story)

    def evidence(self, story: Story, *, date: Day | None = None, author: str | None = None) -> Evidence:
        """The posts with the phrase in the window that ends on `date`; or an author's, behind the story."""
        return self._now.evidence(story, date, author)

    def authors(self, story: Story) -> dict[str, int]:
        """Who wrote how many of the posts behind a story, its leaders first."""
        return self._now.authors(story)

    def lead_evidence(self, *, domain: int | None = None, author: str | None = None) -> Evidence:
        """The posts that came before a breakout: in a domain, by an author, or both."""
        return self._now.lead_evidence(domain, author)

    def records(self) -> list[dict[str, Any]]:
        """The predictions. The score is a chance from 0 to 1, or for the pure trust forecast the belief."""
        cycles = self.cycles if self.can_forecast else ()
        return [_record(story) for story in self._stories(cycles, self.forecast, self.top)]

    def breakouts(self, *, last: int | None = None) -> list[Story]:
        """The stories that broke out up to this date, or the last few of them, with those who were early."""
        cycles = self.overview.breakouts["cycle"]
        cycles = cycles[cycles <= self.cycles[-1]]
        return list(self._stories(sorted(set(cycles[-(last or 0) :].tolist())), "new", None))

    def breakout_records(self) -> list[dict[str, Any]]:
        return [_record(story) for story in self.breakouts()]

    def leader_records(self) -> list[dict[str, Any]]:
        return [
            {
                "domain": domain.label,
                "author": leader.name,
                "trust": leader.trust,
                "early_on": list(leader.phrases),
            }
            for domain in self.domains
            for leader in domain.leaders
        ]

    def backtest_records(self) -> list[dict[str, Any]]:
        """Each method's record over the second half of history; the first half is left for learning."""
        return self.watch.backtest.records(*self._tested) if self.can_forecast else []

    def calibration_records(self) -> list[dict[str, Any]]:
        """The stated chances of the second half's top ten, against how often they came true."""
        shown = self.watch.backtest.shown.rows
        shown = shown[shown["cycle"] >= self._tested[0]]
        return calibration(shown["chance"], shown["came_true"]) if self.can_forecast else []

    @property
    def verdict(self) -> str:
        """The track record in plain words."""
        if not self.can_forecast:
            return "There is no track record, because the documents are too few for a forecast."
        dates = " to ".join(self.short(self.watch.stream.label(cycle)) for cycle in self._tested)
        return verdict(self.backtest_records(), dates, self.span(self.settings.horizon))

    @property
    def graph(self) -> "nx.Graph":
        """Domains, as ("domain", id), and their leaders, as ("author", name). An edge weighs the trust."""
        import networkx as nx

        graph = nx.Graph()
        for domain in self.domains:
            graph.add_node(("domain", domain.id), label=domain.label, kind="domain")
            for leader in domain.leaders:
                graph.add_node(("author", leader.name), label=leader.name, kind="author")
                graph.add_edge(("domain", domain.id), ("author", leader.name), weight=leader.trust)
        return graph

    @property
    def note(self) -> str:
        stream, settings, now = self.watch.stream, self.settings, self.cycles[-1]
        voice, cycle, left_out = stream.voice, settings.cycle, len(self.corpus) - len(stream.rows)
        floor, repeats = self.watch.history.bars[now]["floor"][0], self.repeats
        each = len(stream.rows) / len(stream.busy_cycles)
        counted = f"documents (at most {repeats} from one {voice})" if repeats > 1 else f"{voice}s"
        rule = f"{floor} or more {counted} in {self.span(settings.window)}, and {settings.rise:g} times"
        parts = [
            f"{len(stream.rows):,} documents by {len(stream.names):,} {voice}s, {cycle} by {cycle}.",
            f"{left_out:,} without a date or {voice} are left out." * bool(left_out),
            f"The first {OPENING} words and marks of each are read." * self.watch.reader.is_cut,
            f"Hot: {rule} the usual."
            if settings.hot == "breakout"
            else f"Hot: among the {MOST_USED} most used.",
        ]
        if not self.can_forecast:
            parts.append(f"The documents, about {each:.0f} per {cycle}, are too few for a forecast.")
        elif self.lacks_past:
            parts.append(NO_PAST)
        elif not self.predicted:
            parts.append("Too few phrases are shared at this date to predict anything.")
        elif now - int(stream.cycles[0]) < settings.past:
            parts.append("With so little past, the forecast is a guess.")
        if self.can_forecast and now < stream.cycles[-1]:
            parts.append("The track record is of all history, later dates included.")
        return " ".join(filter(None, parts))

    @property
    def _tested(self) -> tuple[int, int]:
        return int(self.overview.tested[0]), int(self.overview.tested[-1]) - self.settings.horizon

    def short(self, date: str) -> str:
        return self.watch.stream.short(date)

    def span(self, cycles: int) -> str:
        return f"{cycles} {self.settings.cycle}{'s' * (cycles != 1)}"

    def _stories(self, cycles: Iterable[int], kind: str, top: int | None) -> Iterator[Story]:
        for cycle in cycles:
            yield from Replay(self.watch, cycle).stories(kind, top)

    def __repr__(self) -> str:
        phrases = ", ".join(story.phrase for story in self.predicted)
        return f"<Trends at {self.date}: {phrases or 'nothing predicted'}>"


def _record(story: Story) -> dict[str, Any]:
    return {
        "phrase": story.phrase,
        "date": story.date,
        "score": story.score,
        "leaders": [leader.name for leader in story.leaders],
        "variants": list(story.variants),
        "documents": story.documents,
        "support": story.support,
        "needed": story.needed,
        "outcome": story.outcome,
        "broke_out": story.broke_out,
    }
