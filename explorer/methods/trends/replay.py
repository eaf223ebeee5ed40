"""Reads one cycle back from a watch's diaries, and finds the posts behind what it listed."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from explorer.arrays import find, offsets, ranges
from explorer.corpus.evidence import Evidence
from explorer.corpus.periods import Day
from explorer.methods.trends.memory import KEY, look_up
from explorer.methods.trends.trust import pair, unpair
from explorer.methods.trends.watch import LISTS, Watch
from explorer.methods.trends.window import count

_VARIANTS, _LEADERS, _MARKED = 4, 5, 100


@dataclass(frozen=True)
class Leader:
    name: str
    trust: float  # lent to a prediction, or held in a domain
    phrases: tuple[str, ...]  # the trusted phrase beside the prediction, or those led in the domain


@dataclass(frozen=True)
class Story:
    """A phrase, with the variants that tell the same story."""

    phrase: str
    date: str
    score: float
    variants: tuple[str, ...]
    documents: int  # those of the window that hold it
    support: int  # its authors in the window; among a few outlets, each counts up to four times
    usual: float
    needed: int  # the support that makes it hot
    leaders: tuple[Leader, ...]
    outcome: str  # hot; or came true, missed, open
    broke_out: str | None
    key: int = field(repr=False)
    start: int = field(repr=False, compare=False)  # where its first word stands in the index


@dataclass(frozen=True)
class Domain:
    id: int
    label: str
    leaders: tuple[Leader, ...]


@dataclass(frozen=True)
class Curve:
    """A phrase's documents and support in the window that ended on each date, before and after the replayed one."""

    dates: list[str]
    documents: list[int]
    support: list[int]
    needed: list[int | None]
    now: int  # a position in `dates`


class Replay:
    def __init__(self, watch: Watch, cycle: int) -> None:
        self.watch, self.cycle = watch, cycle
        self.stream, self.settings = watch.stream, watch.stream.settings

    @property
    def lacks_past(self) -> bool:
        """Whether so little came before the window that all its authors together could make nothing hot."""
        [(_, _, factor, repeats)] = self.watch.history.bars[self.cycle].tolist()
        if factor <= self.settings.rise * self.settings.past:
            return False
        voices = self.stream.voices[self.stream.places(self.cycle - self.settings.window + 1, self.cycle)]
        return bool((factor * self.settings.rise) ** 0.5 > len(np.unique(voices)) * repeats)

    def stories(self, kind: str, top: int | None = None) -> list[Story]:
        """One of `LISTS`, or "new": the hot stories whose leading phrase broke out in this cycle."""
        if self.lacks_past:
            return []
        rows = self.watch.listed[self.cycle]
        rows = rows[rows["kind"] == LISTS.index("hot" if kind == "new" else kind)]
        phrases, is_hot = np.array(self._spelt(rows), object), kind in ("hot", "new")
        heads = np.flatnonzero((rows["key"] == rows["head"]) & (rows["is_new"] | (kind != "new")))[:top]
        first, last = self.cycle + 1, self.cycle + self.settings.horizon
        if is_hot:
            first, last = self.cycle - self.settings.past - self.settings.window, self.cycle
        bursts = self.watch.history.bursts.between(first, last)
        bursts, stories = bursts[bursts["is_new"]], []
        for at, row in zip(heads, rows[heads], strict=True):
            when = bursts["cycle"][bursts["key"] == row["key"]]
            when = when[-1:] if is_hot else when[:1]
            outcome = "came true" if len(when) else "missed" if last <= self.stream.cycles[-1] else "open"
            stories.append(
                Story(
                    phrase=phrases[at],
                    date=self.stream.label(self.cycle),
                    score=round(float(row["score"]), 4),
                    variants=tuple(phrases[rows["head"] == row["key"]][1 : 1 + _VARIANTS]),
                    documents=int(row["posts"]),
                    support=int(row["support"]),
                    usual=round(float(row["usual"]), 1),
                    needed=int(row["bar"]),
                    leaders=self._early(row["key"], when) if is_hot else self._backers(row["key"]),
                    outcome="hot" if is_hot else outcome,
                    broke_out=self.stream.label(when[0]) if len(when) else None,
                    key=int(row["key"]),
                    start=int(row["start"]),
                )
            )
        return stories

    def domains(self) -> list[Domain]:
        standings, subjects = (
            self.watch.leaders.standings[self.cycle],
            self.watch.leaders.subjects[self.cycle],
        )
        domains, so_far = [], self.watch.leaders.leads.until(self.cycle)
        theirs = so_far[np.isin(so_far["author"], standings["author"], kind="table")]
        for domain in dict.fromkeys(subjects["domain"].tolist()):
            leads, leaders = self._within(theirs, domain), []
            for _, _, author, trust in standings[standings["domain"] == domain].tolist():
                led = self._named(leads["key"][leads["author"] == author][::-1])
                leaders.append(Leader(self.stream.names[author], round(trust, 2), led))
            label = ", ".join(self._named(subjects["key"][subjects["domain"] == domain]))
            domains.append(Domain(domain, label, tuple(leaders)))
        return domains

    def curve(self, story: Story) -> Curve:
        stream, history, window = self.stream, self.watch.history, self.settings.window
        first = max(self.cycle - self.settings.past, stream.cycles[0])
        last = min(self.cycle + 2 * self.settings.horizon, stream.cycles[-1])
        counted = np.arange(first - history.depth + 1, last + 1)
        posts = self.holding(story, counted[0] - window + 1, last)
        posts = posts[np.argsort(stream.voices[posts], kind="stable")]
        voices, written = stream.voices[posts], stream.cycles[posts]
        bars = history.bars.between(counted[0], last)
        repeats = look_up(bars["cycle"], bars["repeats"], counted, 1)
        mentions = np.zeros(len(posts), np.int32), np.arange(len(posts), dtype=np.int32)
        support, documents = np.hstack(
            [
                count(*mentions, voices, (written > cycle - window) & (written <= cycle), 1, most)[:2]
                for cycle, most in zip(counted, repeats.tolist(), strict=True)
            ]
        )
        needed: list[int | None] = []
        for at, cycle in enumerate(range(first, last + 1)):
            past = support[at : at + history.depth][::-1, None].astype(np.float32)
            bar = (
                history.bar(cycle, np.array([story.key], KEY), past)[2][0]
                if len(history.bars[cycle])
                else np.inf
            )
            needed.append(int(bar) if bar <= len(stream.names) * repeats.max() else None)
        shown = slice(history.depth - 1, None)
        dates, now = stream.labels(counted[shown]), int(self.cycle - first)
        return Curve(dates, documents[shown].tolist(), support[shown].tolist(), needed, now)

    def evidence(self, story: Story, date: Day | None, author: str | None) -> Evidence:
        stream, words = self.stream, [story.phrase]
        leader = next((leader for leader in story.leaders if leader.name == author), None)
        first, last = self._span(story, date, of_leader=leader is not None)
        posts = self.holding(story, first, last)
        if author:
            posts = posts[stream.is_by(posts, author)]
            words += leader.phrases if leader else ()
        dates = " to ".join(dict.fromkeys(stream.short(stream.label(cycle)) for cycle in (first, last)))
        label = f"{story.phrase}{f' by {author}' if author else ''}, {dates}"
        return Evidence(label, stream.rows[posts[::-1]], tuple(words))

    def authors(self, story: Story) -> dict[str, int]:
        def written(*, of_leader: bool) -> dict[str, int]:
            posts = self.holding(story, *self._span(story, None, of_leader=of_leader))
            pairs = np.unique(pair(*self.stream.signers(posts)))
            authors, counts = np.unique(unpair(pairs)[1], return_counts=True)
            order = np.argsort(-counts, kind="stable")
            return dict(zip(self.stream.names.gather(authors[order]), counts[order].tolist(), strict=True))

        now = written(of_leader=False)
        then = written(of_leader=True) if story.outcome == "hot" else now
        leaders = {leader.name: then.get(leader.name, 0) for leader in story.leaders}
        return leaders | now | leaders

    def _span(self, story: Story, date: Day | None, *, of_leader: bool) -> tuple[int, int]:
        """The window that ends on a date; for the leader of a hot phrase, the cycles before it broke out."""
        last, window = self.cycle if date is None else self.stream.cycle_of(date), self.settings.window
        if of_leader and story.outcome == "hot" and story.broke_out:
            last, window = self.stream.cycle_of(story.broke_out) - 1, max(window - 1, 1)
        return last - window + 1, last

    def lead_evidence(self, domain: int | None, author: str | None) -> Evidence:
        leads = self._within(self.watch.leaders.leads.until(self.cycle), domain)[::-1]
        if author:
            leads = leads[self.stream.is_by(leads["post"], author)]
        rows = self.stream.rows[leads["post"][np.sort(np.unique(leads["post"], return_index=True)[1])]]
        subjects = self.watch.leaders.subjects[self.cycle]
        subject = ", ".join(self._named(subjects["key"][subjects["domain"] == domain]))
        label = f"{author or 'Those who were'} early{f' on {subject}' if subject else ''}"
        return Evidence(label, rows, self._named(leads["key"])[:_MARKED])

    def holding(self, story: Story, first: int, last: int) -> np.ndarray:
        """The posts of these cycles that hold the phrase, under the word classes of the replayed cycle."""
        return self.watch.reader.holding(self.stream.places(first, last), story.key, story.start, self.cycle)

    def _backers(self, key: np.uint64) -> tuple[Leader, ...]:
        rows = self.watch.leaders.backers[self.cycle]
        return tuple(
            Leader(
                self.stream.names[author],
                round(trust, 2),
                self._named(np.array([through] * (trust > 0), KEY)),
            )
            for _, _, author, through, trust in rows[rows["key"] == key].tolist()
        )

    def _early(self, key: np.uint64, broke_out: np.ndarray) -> tuple[Leader, ...]:
        """The first to use a hot phrase in the cycles before it broke out."""
        if not len(broke_out):
            return ()
        leads = self.watch.leaders.leads[broke_out[0]]
        authors = dict.fromkeys(leads["author"][leads["key"] == key].tolist())
        return tuple(Leader(self.stream.names[author], 0, ()) for author in list(authors)[:_LEADERS])

    def _within(self, leads: np.ndarray, domain: int | None) -> np.ndarray:
        if domain is None:
            return leads
        return leads[find(self._once_hot["key"][self._once_hot["domain"] == domain], leads["key"]) >= 0]

    @cached_property
    def _once_hot(self) -> np.ndarray:
        """The latest row of every phrase that has been hot, by key."""
        rows = self.watch.hot_rows[: np.searchsorted(self.watch.hot_rows["cycle"], self.cycle, "right")][::-1]
        return rows[np.unique(rows["key"], return_index=True)[1]]

    def _named(self, keys: np.ndarray) -> tuple[str, ...]:
        """The spellings of once-hot phrases, each once."""
        keys = keys[np.sort(np.unique(keys, return_index=True)[1])]
        return (
            tuple(self._spelt(self._once_hot[np.searchsorted(self._once_hot["key"], keys)]))
            if len(keys)
            else ()
        )

    def _spelt(self, rows: np.ndarray) -> list[str]:
        index = self.stream.index
        words = index.forms.gather(
            index.tokens[ranges(rows["start"], rows["start"] + rows["length"])]
        ).to_list()
        return [" ".join(words[first:end]) for first, end in pairwise(offsets(rows["length"]))]
