"""A watch's whole history at a glance: its main breakouts, and the date most worth showing."""

from functools import cached_property

import numpy as np

from explorer.methods.trends.backtest import TOP
from explorer.methods.trends.replay import Replay, Story
from explorer.methods.trends.settings import POSTS_PER_CYCLE
from explorer.methods.trends.watch import LISTS, Watch

_LANDMARKS = 12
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
        """The largest breakout of each stretch of history, then the next largest; in order of time."""
        rows = self.breakouts[np.argsort(-self.breakouts["score"], kind="stable")]
        rows = rows[np.sort(np.unique(rows["key"], return_index=True)[1])]
        busy = self.stream.busy_cycles
        # Half are spread over time, so that one busy month does not take every place.
        stretches = np.searchsorted(busy, rows["cycle"]) * (_LANDMARKS // 2) // len(busy)
        order = dict.fromkeys([*np.unique(stretches, return_index=True)[1], *range(len(rows))])
        return [
            next(story for story in Replay(self.watch, cycle).stories("new") if story.key == key)
            for cycle, key in sorted(rows[list(order)[:_LANDMARKS]][["cycle", "key"]].tolist())
        ]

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
