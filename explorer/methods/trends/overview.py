"""A watch's whole history at a glance: its main breakouts, and the date most worth showing."""

from functools import cached_property

import numpy as np

from explorer.methods.trends.backtest import TOP
from explorer.methods.trends.replay import Replay, Story
from explorer.methods.trends.settings import POSTS_PER_CYCLE
from explorer.methods.trends.watch import LISTS, Watch

_LANDMARKS, _CANDIDATES = 12, 100
_PART = 0.25  # of a phrase's posts; unrelated stories share a few in a hundred
_LIVELY = 0.5  # breakouts expected of a top ten


class Overview:
    def __init__(self, watch: Watch) -> None:
        self.watch, self.stream = watch, watch.stream
        self.tested = self.stream.busy_cycles[len(self.stream.busy_cycles) // 2 :]

    @cached_property
    def breakouts(self) -> np.ndarray:
        rows = self.watch.hot_rows
        return rows[rows["is_new"] & (rows["key"] == rows["head"])]

    @cached_property
    def landmarks(self) -> list[Story]:
        """The largest stories at their peaks. A phrase whose posts often tell a larger one is a part of that."""
        settings, found = self.stream.settings, list[tuple[Story, np.ndarray]]()
        for cycle, key in self._peaks()[:_CANDIDATES][["cycle", "key"]].tolist():
            replay = Replay(self.watch, cycle)
            story = next(story for story in replay.stories("hot") if story.key == key)
            posts = replay.holding(story, cycle - settings.quiet, cycle + settings.quiet)
            own = replay.holding(story, cycle - settings.window + 1, cycle)
            shares = [np.isin(own, told).mean() for _, told in found]
            if max(shares, default=0) >= _PART:
                at = int(np.argmax(shares))
                found[at] = found[at][0], np.union1d(found[at][1], posts)
            else:
                found.append((story, posts))
            if len(found) == _LANDMARKS:
                break
        return sorted((story for story, _ in found), key=lambda story: story.broke_out or "")

    def _peaks(self) -> np.ndarray:
        """Each phrase's strongest row as a story's head, in a hot spell from its breakout on; highest first."""
        rows = self.watch.hot_rows[np.argsort(self.watch.hot_rows["key"], kind="stable")]
        places = np.arange(len(rows))
        firsts = np.maximum.accumulate(places * rows["is_new"])
        began = rows[firsts]
        is_unbroken = rows["cycle"] - began["cycle"] <= np.minimum(places - firsts, self.stream.settings.past)
        rows = rows[
            is_unbroken & began["is_new"] & (began["key"] == rows["key"]) & (rows["key"] == rows["head"])
        ]
        rows = rows[np.argsort(-rows["score"], kind="stable")]
        return rows[np.sort(np.unique(rows["key"], return_index=True)[1])]

    @cached_property
    def can_forecast(self) -> bool:
        """False if documents are few and the forecast never came to expect anything of them."""
        is_dense = len(self.stream.rows) >= POSTS_PER_CYCLE * len(self.stream.busy_cycles)
        return bool(is_dense or self._expected.max() >= _LIVELY)

    @cached_property
    def lively_cycle(self) -> int:
        """Chosen by the chances stated at the time, never by whether they came true."""
        if not self.can_forecast and len(self.breakouts):
            return int(self.breakouts["cycle"][self.breakouts["score"].argmax()])
        recent = self.tested > self.tested[-1] - self.stream.settings.horizon
        is_lively = recent & (self._expected >= 2 * _LIVELY)
        is_lively[-1] = self._expected[-1] >= _LIVELY
        if is_lively.any():
            return int(self.tested[is_lively][-1])
        # If it is to be history, let it be a date on which much was hot, and whose outcome is known.
        hot = self.watch.hot_rows
        hot = hot[(hot["key"] == hot["head"]) & (hot["cycle"] >= self.tested[0])]
        heat = np.bincount(np.searchsorted(self.tested, hot["cycle"]), hot["score"], len(self.tested))
        stir = self._expected * heat * ~recent
        return int(self.tested[stir == stir.max()][-1])

    @cached_property
    def _expected(self) -> np.ndarray:
        """For each tested cycle, the sum of its top ten's chances."""
        pages = (self.watch.listed[cycle] for cycle in self.tested.tolist())
        kind = LISTS.index("explorer")
        return np.array(
            [
                rows["score"][(rows["kind"] == kind) & (rows["key"] == rows["head"])][:TOP].sum()
                for rows in pages
            ]
        )
