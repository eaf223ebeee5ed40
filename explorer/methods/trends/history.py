"""Each phrase against its own past: its usual level, the bar it has to clear, and whether it is hot."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from explorer.methods.trends.memory import KEY, Diary, Tally, find
from explorer.methods.trends.settings import Settings
from explorer.methods.trends.window import Window

_MOST_USED = 50
_LONG_RUN = 0.99


@dataclass(frozen=True)
class Standing:
    """The phrases of a window that have enough authors to be watched. Counts are cycles x phrases, newest first."""

    phrases: np.ndarray
    keys: np.ndarray
    support: np.ndarray  # distinct authors in the window that ended with the cycle
    authors: np.ndarray  # distinct authors in the cycle itself
    posts: np.ndarray
    totals: np.ndarray  # by cycle, all posts
    usual: np.ndarray
    bar: np.ndarray
    floor: int
    is_concept: np.ndarray
    is_hot: np.ndarray
    is_new: np.ndarray  # hot after a quiet spell
    in_pool: np.ndarray  # a concept that could break out in the next cycle

    def of(self, chosen: np.ndarray) -> "Standing":
        by_phrase = {name: values for name, values in vars(self).items() if name not in ("totals", "floor")}
        return replace(self, **{name: values[..., chosen] for name, values in by_phrase.items()})


class History:
    KEPT = ("counts", "volumes", "bursts", "level", "breakouts")

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.counts = Diary(key=KEY, counts=(np.int32, 3))
        self.volumes = Diary(counts=(np.int32, 3))
        self.bursts = Diary(key=KEY, support=np.int32, is_hot=bool, is_new=bool, is_concept=bool)
        self.level = Tally(0.01)  # authors per window, in the long run
        self.breakouts = Tally(0.01)

    def advance(self, window: Window) -> Standing:
        settings, cycle = self.settings, window.cycle
        depth = settings.window + settings.past
        self.counts.write(cycle, key=window.keys, counts=np.column_stack([window.support, *window.count(1)]))
        self.volumes.write(cycle, counts=[(*window.active(settings.window), window.active(1)[1])])
        self.counts.forget_before(cycle - depth + 1)
        volumes, recent = np.zeros((depth, 3)), self.volumes.between(cycle - depth + 1, cycle)
        volumes[cycle - recent["cycle"]] = recent["counts"]
        active, window_posts, totals = volumes.T
        floor = settings.min_authors or max(
            3, round(1.2 * math.sqrt(active.sum() / max(1, (active > 0).sum())))
        )

        phrases = np.flatnonzero(window.support >= max(2, round(floor / 8)))
        keys = window.keys[phrases]
        counts = np.zeros((3, depth, len(keys)), np.float32)
        for age in range(depth):
            page = self.counts[cycle - age]
            _copy_matches(page["key"], page["counts"], keys, counts, age)
        support = counts[0]
        usual = support[settings.window :].mean(axis=0)
        if settings.season:
            usual = np.maximum(usual, support[settings.season :: settings.season].mean(axis=0))
        is_concept = window.are_concepts(phrases)
        if settings.hot == "frequent":
            top = np.sort(support[0, is_concept])[::-1][:_MOST_USED]
            bar = np.full(len(keys), top[-1] if len(top) == _MOST_USED else 2.0)
            burst = is_hot = is_concept & (support[0] >= bar)
        else:
            # With no past to compare with, the crowding is huge and nothing is hot.
            crowding = max(1, window_posts[0] / max(window_posts[settings.window :].mean(), 1e-3))
            bar = np.maximum(floor, settings.rise * (usual + 1) * crowding)
            burst = support[0] >= bar
            bar = np.ceil(np.maximum(bar, 2 * self._peak_a_year_ago(cycle, keys)))
            is_hot = support[0] >= bar

        earlier = self.bursts.between(cycle - settings.quiet, cycle - 1)
        earlier = earlier[earlier["is_hot"]]
        is_new = is_hot & ~np.isin(keys, earlier["key"]) & (window_posts[settings.window :].any())
        resting = is_hot | np.isin(keys, earlier["key"][earlier["cycle"] > cycle - settings.quiet])
        self.bursts.write(
            cycle, key=keys[burst], support=support[0, burst],
            is_hot=is_hot[burst], is_new=is_new[burst], is_concept=is_concept[burst],
        )  # fmt: skip
        self.level.fade(_LONG_RUN)
        self.level.add(keys, (1 - _LONG_RUN) * support[0])
        self.breakouts.fade(_LONG_RUN)
        self.breakouts.add(keys[is_new], 1)
        return Standing(
            phrases, keys, support, counts[1], counts[2], totals, usual, bar, floor,
            is_concept, is_hot, is_new, is_concept & ~resting,
        )  # fmt: skip

    def _peak_a_year_ago(self, cycle: int, keys: np.ndarray) -> np.ndarray:
        peaks, year = np.zeros(len(keys)), self.settings.year
        if year:
            slack = round(year / 40)
            then = self.bursts.between(cycle - year - slack, cycle - year + slack)
            places = find(keys, then["key"])
            np.maximum.at(peaks, places[places >= 0], then["support"][places >= 0])
        return peaks


@njit(cache=True, nogil=True)
def _copy_matches(
    keys: np.ndarray, counts: np.ndarray, wanted: np.ndarray, into: np.ndarray, age: int
) -> None:
    at = 0
    for column in range(len(wanted)):
        while at < len(keys) and keys[at] < wanted[column]:
            at += 1
        if at < len(keys) and keys[at] == wanted[column]:
            for kind in range(3):
                into[kind, age, column] = counts[at, kind]
