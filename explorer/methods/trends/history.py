"""Each phrase against its own past: its usual level, the bar it has to clear, and whether it is hot."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from explorer.arrays import find
from explorer.methods.trends.memory import KEY, Diary, Tally
from explorer.methods.trends.settings import MOST_USED, Settings
from explorer.methods.trends.window import Window

_LONG_RUN = 0.99
_ENOUGH_AUTHORS, _MOST_REPEATS = 60, 4


@dataclass(frozen=True)
class Standing:
    """A window's phrases with enough authors to watch. Counts are cycles x phrases, newest first."""

    phrases: np.ndarray
    keys: np.ndarray
    support: np.ndarray  # distinct authors in the window that ended with the cycle
    authors: np.ndarray  # distinct authors in the cycle itself
    posts: np.ndarray
    totals: np.ndarray  # by cycle, all posts
    usual: np.ndarray
    bar: np.ndarray
    floor: int
    expected: np.ndarray  # the usual support, scaled up if the window is crowded
    is_concept: np.ndarray
    is_hot: np.ndarray
    is_new: np.ndarray  # hot after a quiet spell
    in_pool: np.ndarray  # a concept that could break out in the next cycle

    def of(self, chosen: np.ndarray) -> "Standing":
        by_phrase = {name: values for name, values in vars(self).items() if name not in ("totals", "floor")}
        return replace(self, **{name: values.take(chosen, axis=-1) for name, values in by_phrase.items()})


class History:
    KEPT = ("counts", "volumes", "bars", "bursts", "level", "breakouts")

    def __init__(self, settings: Settings) -> None:
        self.settings, self.depth = settings, settings.window + settings.past
        self.counts = Diary(key=KEY, support=np.int32, authors=np.int32, posts=np.int32)
        self.volumes = Diary(counts=(np.int32, 4))
        self.bars = Diary(floor=np.int32, factor=np.float64, repeats=np.int32)
        self.bursts = Diary(key=KEY, support=np.int32, is_hot=bool, is_new=bool)
        self.level = Tally(0.01)  # authors per window, in the long run
        self.breakouts = Tally(0.01)

    def repeats(self) -> int:
        """How often an author may count for a phrase: more than once only among a few who each write a lot.

        A dozen outlets all mention any big story now and then, so their number alone could never break out.
        """
        active, posts = self.volumes.rows["counts"][:, :2].sum(axis=0) + 1
        windows = np.count_nonzero(self.volumes.rows["counts"][:, 0])
        return int(np.clip(round(min(_ENOUGH_AUTHORS * windows, posts / 2) / active), 1, _MOST_REPEATS))

    def advance(self, window: Window) -> Standing:
        settings, cycle = self.settings, window.cycle
        window.weigh(self.repeats())
        active, window_posts, totals, words = self._note_volumes(window)
        usually_active = active.sum() / max(1, np.count_nonzero(active))
        floor = settings.min_authors or max(
            2 * window.repeats + 1, round(settings.breadth * math.sqrt(usually_active))
        )
        phrases = np.flatnonzero(window.authors >= max(2, round(floor / 8)))
        keys, is_concept = window.keys[phrases], window.are_concepts(phrases)
        support, authors, posts = self._note_counts(window, keys)
        past_posts = window_posts[settings.window :].mean()
        if settings.hot == "frequent":
            top = np.sort(support[0, is_concept])[::-1][:MOST_USED]
            floor, factor = int(top[-1]) if len(top) == MOST_USED else 2, 0.0
        else:
            # With no past to compare with, the factor is huge and nothing is hot.
            wordier = words[0] / max(1.25 * words[settings.window :].mean(), 1e-3)
            factor = settings.rise * max(1, window_posts[0] / max(past_posts, 1e-3), wordier)
        self.bars.write(cycle, floor=[floor], factor=factor, repeats=window.repeats)
        usual, unseasonal, bar = self.bar(cycle, keys, support)
        is_hot, burst = support[0] >= bar, support[0] >= unseasonal

        earlier = self.bursts.between(cycle - settings.quiet, cycle - 1)
        earlier = earlier[earlier["is_hot"]]
        last_hot = np.full(len(keys) + 1, cycle - settings.quiet - 1)
        np.maximum.at(last_hot, find(keys, earlier["key"]), earlier["cycle"])
        is_new = is_hot & (last_hot[:-1] < cycle - settings.quiet) & (past_posts > 0)
        in_pool = is_concept & ~is_hot & (last_hot[:-1] <= cycle - settings.quiet)
        self.bursts.write(
            cycle, key=keys[burst], support=support[0, burst], is_hot=is_hot[burst], is_new=is_new[burst]
        )
        self.level.fade(_LONG_RUN)
        self.level.add(keys, (1 - _LONG_RUN) * support[0])
        self.breakouts.fade(_LONG_RUN)
        self.breakouts.add(keys[is_new], 1)
        expected = usual * max(1, factor / settings.rise)
        return Standing(
            phrases, keys, support, authors, posts, totals, usual, bar, floor, expected,
            is_concept, is_hot, is_new, in_pool,
        )  # fmt: skip

    def bar(self, cycle: int, keys: np.ndarray, support: np.ndarray) -> tuple[np.ndarray, ...]:
        """From past support, newest first: the usual level, the bar without last year's peak, and with it."""
        [(_, floor, factor, _)] = self.bars[cycle].tolist()
        return self._bar(cycle, keys, support, floor, factor)

    def outlook(self, cycle: int, pool: Standing) -> tuple[np.ndarray, np.ndarray]:
        """For each cycle of the horizon, the posts to expect and the bars that the pool will then face."""
        settings, totals, season = self.settings, pool.totals, self.settings.season or 1
        steps = np.arange(1, settings.horizon + 1)
        usual = np.array([totals[-step % season :: season].mean() for step in range(-1, steps[-1] + 1)])
        coming = usual[2:] * ((totals[:2].sum() + 1) / (usual[:2].sum() + 1)) ** (0.5 / steps)
        bars = []
        for step in steps.tolist():
            posts = np.append(coming[:step][::-1], totals)[: self.depth]
            crowd = posts[: settings.window].sum() / (settings.window * posts[settings.window :].mean() + 1)
            factor = settings.rise * max(1, crowd) * (settings.hot == "breakout")
            support = pool.support[np.maximum(np.arange(self.depth) - step, 0)]  # as if it stayed as it is
            bars.append(self._bar(cycle + step, pool.keys, support, pool.floor, factor)[2])
        return coming, np.array(bars)

    def _bar(
        self, cycle: int, keys: np.ndarray, support: np.ndarray, floor: int, factor: float
    ) -> tuple[np.ndarray, ...]:
        settings = self.settings
        usual = support[settings.window :].mean(axis=0)
        if settings.season:
            first = math.ceil(settings.window / settings.season) * settings.season
            usual = np.maximum(usual, support[first :: settings.season].mean(axis=0))
        margin = math.sqrt(factor * settings.rise)  # for chance, which grows with the root of the crowd
        bar, peaks = np.ceil(np.maximum(floor, factor * usual + margin)), np.zeros(len(keys) + 1)
        if settings.year and factor:
            slack = round(settings.year / 40)
            then = self.bursts.between(cycle - settings.year - slack, cycle - settings.year + slack)
            np.maximum.at(peaks, find(keys, then["key"]), then["support"])
        return usual, bar, np.maximum(bar, 2 * peaks[:-1])

    def _note_volumes(self, window: Window) -> np.ndarray:
        """By cycle, newest first: the window's authors and posts, the cycle's posts, the window's tokens."""
        cycle = window.cycle
        self.volumes.write(
            cycle,
            counts=[(*window.active(self.settings.window), window.active(1)[1], len(window.text.forms))],
        )
        self.volumes.forget_before(cycle - self.depth + 1)
        volumes, recent = np.zeros((self.depth, 4)), self.volumes.rows
        volumes[cycle - recent["cycle"]] = recent["counts"]
        return volumes.T

    def _note_counts(self, window: Window, keys: np.ndarray) -> np.ndarray:
        """Remember the counts of all the window's phrases, and look up the past of these."""
        newest = window.count(1)
        self.counts.write(
            window.cycle, key=window.keys, support=window.support, authors=newest[0], posts=newest[1]
        )
        self.counts.forget_before(window.cycle - self.depth + 1)
        counts = np.zeros((3, self.depth, len(keys)), np.float32)
        for cycle in self.counts.cycles:
            page = self.counts[cycle]
            _copy_matches(page, keys, counts, window.cycle - cycle)
        return counts


@njit(cache=True, nogil=True)
def _copy_matches(page: np.ndarray, wanted: np.ndarray, into: np.ndarray, age: int) -> None:
    at = 0
    for column in range(len(wanted)):
        while at < len(page) and page[at].key < wanted[column]:
            at += 1
        if at < len(page) and page[at].key == wanted[column]:
            into[0, age, column] = page[at].support
            into[1, age, column] = page[at].authors
            into[2, age, column] = page[at].posts
