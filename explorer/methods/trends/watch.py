"""The watch over a stream: one cycle after the other, each knowing only what came before."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array

from explorer.arrays import best
from explorer.corpus.mapping import let_go
from explorer.methods.trends import baselines, signals
from explorer.methods.trends.backtest import METHODS, TOP, Backtest
from explorer.methods.trends.forecast import Forecast
from explorer.methods.trends.history import History, Standing
from explorer.methods.trends.leaders import Leaders
from explorer.methods.trends.memory import KEY, Diary
from explorer.methods.trends.phrases import Reader
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.window import Window, stories
from explorer.progress import report

LISTS = ("hot", "rising", "explorer", "trust")
MOST_STORIES = 20
NOT_BEGUN = -(2**31)
_MOST_HOT = 200
_CALIBRATED_OVER = 300  # cycles
_DEPTH = 120  # how far down a ranking is searched for different stories
_FIRST_LESSON, _LESSON_POSTS, _POSTS_AHEAD = 60, 10_000, 20_000


@dataclass(frozen=True)
class Sight:
    """What the posts alone decide about a cycle."""

    window: Window
    watched: Standing
    pool: Standing
    signals: list[np.ndarray]  # of the pool's own history; none if there is nothing to predict
    has_burst: bool  # whether any phrase has so far


class Watch:
    KEPT = ("clock", "words", "history", "leaders", "forecast", "backtest", "listed")
    SHOWN = (  # all that a result reads
        *("words", "listed", "history.bars", "history.bursts"),
        *("leaders.leads", "leaders.standings", "leaders.subjects", "leaders.backers"),
        *("backtest.scores", "backtest.shown", "backtest.events"),
    )

    def __init__(self, stream: Stream) -> None:
        self.stream, self.reader = stream, Reader(stream)
        self.words = self.reader.words
        self.clock = np.array([NOT_BEGUN, _FIRST_LESSON])  # the last cycle done; the post of the next lesson
        self.history, self.leaders = History(stream.settings), Leaders(stream)
        self.forecast, self.backtest = Forecast(), Backtest(stream.settings.horizon)
        self.listed = Diary(
            key=KEY, kind=np.uint8, head=KEY, start=np.int64, length=np.uint8, score=np.float32,
            support=np.int32, posts=np.int32, usual=np.float32, bar=np.int32, is_new=bool, domain=np.int32,
        )  # fmt: skip
        self._met = 0

    @cached_property
    def hot_rows(self) -> np.ndarray:
        """All that was listed as hot. For when the watch has caught up."""
        rows = self.listed.rows
        return rows[rows["kind"] == LISTS.index("hot")]

    def remaining(self) -> list[int]:
        """The cycles still to do. Long silences are skipped, once everything open has expired."""
        busy, settings = self.stream.busy_cycles, self.stream.settings
        cycles = np.unique(busy[:, None] + np.arange(settings.window + settings.horizon))
        return cycles[(cycles > self.clock[0]) & (cycles <= busy[-1])].tolist()

    def work_through(self, cycles: list[int]) -> None:
        from threadpoolctl import threadpool_limits

        self.words.make_room()
        # The matrices are too small for BLAS to share out. The second core observes the next cycle instead.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(1) as pool:
            coming = pool.submit(self._observe, cycles[0])
            for done, following in enumerate([*cycles[1:], None]):
                report("Replaying history", done, len(cycles))
                sight = coming.result()
                if following is not None:
                    coming = pool.submit(self._observe, following)
                self.advance(sight)

    def advance(self, sight: Sight) -> None:
        window, watched, cycle = sight.window, sight.watched, sight.window.cycle
        held = window.holding(watched.phrases)
        excess = np.maximum(watched.support[0] - watched.expected, 0.5)
        hot = best(excess * (watched.is_hot & watched.is_concept), _MOST_HOT)
        self.leaders.advance(window, watched, hot, held[:, hot], cycle - int(self.clock[0]))
        self._learn(cycle, sight)
        is_rising = (watched.support[0] >= np.maximum(2 * watched.expected + 2, watched.bar / 3)) & (
            watched.authors[0] > watched.authors[1]
        )
        lists = {
            "hot": _Ranking(held, excess, hot, _MOST_HOT),
            "rising": _Ranking(
                held, excess, best(excess * (is_rising & watched.in_pool), _DEPTH), MOST_STORIES
            ),
        }
        if sight.signals:
            lists |= self._predict(sight, held)
        self._list(window, watched, lists)
        self.clock[0] = cycle

    def _observe(self, cycle: int) -> Sight:
        """Only this touches the history and the tagger, so it can run a cycle ahead of the rest."""
        stream, reader = self.stream, self.reader
        end = int(np.searchsorted(stream.cycles, cycle, "right"))
        if end > self._met:
            # Forms decide their keys alone, so meeting them early tells nothing, and is quicker in bulk.
            first = max(self._met, int(np.searchsorted(stream.cycles, self.clock[0], "right")))
            self._met = min(end + _POSTS_AHEAD, len(stream.rows))
            let_go()
            self.words.meet(reader.text(np.arange(first, self._met)).forms)
        if end >= self.clock[1]:
            text = reader.text(np.arange(max(end - _LESSON_POSTS, 0), end))
            self.words.learn(cycle, text.forms, text.opens, stream.settings.lesson)
            self.clock[1] = 2 * end
        window = Window(reader, cycle)
        watched = self.history.advance(window)
        pool = watched.of(np.flatnonzero(watched.in_pool))
        own = signals.own_history(window, pool, self.history) if len(pool.keys) and watched.totals[0] else []
        return Sight(window, watched, pool, own, bool(self.history.bursts.cycles))

    def _learn(self, cycle: int, sight: Sight) -> None:
        self.backtest.observe(cycle, sight.watched)
        issued = cycle - self.stream.settings.horizon
        pool = self.backtest.close(issued)
        # While there is hardly a past, nothing can be hot, and that teaches nothing.
        if len(pool) and sight.has_burst:
            self.forecast.calibrate(self.backtest.shown.between(issued - _CALIBRATED_OVER, issued))
            self.forecast.learn(issued, pool["signals"], pool["reached"])

    def _predict(self, sight: Sight, held: csc_array) -> dict[str, "_Ranking"]:
        window, watched, pool = sight.window, sight.watched, sight.pool
        members = np.flatnonzero(watched.in_pool)
        pool_held = held[:, members]
        links = self.leaders.links(window, pool.phrases)
        scores = self.leaders.beliefs(window.cycle, links)
        earliness = self.leaders.earliness(window.voices)
        seen = np.array(
            [
                *sight.signals,
                *signals.surroundings(window, watched, held, pool),
                np.log1p(scores["trust, equal for all"]),
                *signals.trust(scores["trust"], scores["trust, equal for all"], pool_held, earliness),
            ],
            np.float32,
        ).T
        odds = self.forecast.odds(seen)
        burst = baselines.burst(pool.posts, pool.totals)
        z_score = baselines.z_score(pool.authors)
        scores |= {
            "explorer": self.forecast.chance(odds[0]),
            "explorer without trust": self.forecast.chance(odds[1]),
            "explorer, nearest to the bar only": np.exp(seen[:, signals.STAYING]),
            "frequency": pool.support[0],
            "growth": baselines.growth(pool.authors),
            # Shifted, since a score of 0 or less would be an abstention.
            "burst": burst - burst.min() + 1,
            "z-score": z_score - z_score.min() + 1,
        }
        picked, lists = np.zeros((len(members), len(METHODS)), bool), {}
        for at, method in enumerate(METHODS):
            lists[method] = _Ranking(pool_held, scores[method], best(scores[method], _DEPTH), MOST_STORIES)
            picked[lists[method].heads[:TOP], at] = True
        table = np.column_stack([scores[method] for method in METHODS])
        self.backtest.waiting.write(
            window.cycle, key=pool.keys, signals=seen, odds=odds[0], scores=table, picked=picked
        )
        chosen = np.union1d(lists["explorer"].heads, lists["trust"].heads)
        self.leaders.explain(window, links, chosen, pool_held[:, chosen])
        return {method: lists[method].within(members) for method in ("explorer", "trust")}

    def _list(self, window: Window, watched: Standing, lists: dict[str, "_Ranking"]) -> None:
        phrases = np.concatenate([ranking.phrases for ranking in lists.values()])
        if not len(phrases):
            return
        distinct, which = np.unique(phrases, return_inverse=True)
        starts, lengths = window.spellings(watched.phrases[distinct])
        domains, keys = self.leaders.domains, watched.keys[phrases]
        self.listed.write(
            window.cycle,
            key=keys,
            kind=np.concatenate([np.full(len(lists[name].phrases), LISTS.index(name)) for name in lists]),
            head=watched.keys[
                np.concatenate([ranking.phrases[ranking.head_of] for ranking in lists.values()])
            ],
            start=starts[which],
            length=lengths[which],
            score=np.concatenate([ranking.scores for ranking in lists.values()]),
            support=watched.support[0, phrases],
            posts=window.uses[watched.phrases[phrases]],
            usual=watched.expected[phrases],
            bar=np.minimum(watched.bar[phrases], 2**30),
            is_new=watched.is_new[phrases],
            domain=np.append(domains.homes, -1)[domains.numbers(keys)],
        )


class _Ranking:
    """Phrases, best first, cut off after `most` different stories."""

    def __init__(self, held: csc_array, scores: np.ndarray, ranked: np.ndarray, most: int) -> None:
        self.head_of = stories(held, ranked, most)
        self.phrases = ranked[: len(self.head_of)]
        self.scores = scores[self.phrases]

    @property
    def heads(self) -> np.ndarray:
        return self.phrases[self.head_of == np.arange(len(self.phrases))]

    def within(self, members: np.ndarray) -> "_Ranking":
        """Renumber the phrases, which were positions in `members`."""
        self.phrases = members[self.phrases]
        return self
