"""The track record. All methods rank one pool, and each list is scored once its horizon has passed."""

from typing import Any

import numpy as np

from explorer.arrays import find
from explorer.methods.trends.history import Standing
from explorer.methods.trends.memory import KEY, Diary, look_up
from explorer.methods.trends.signals import SIGNALS

TOP = 10
METHODS = {
    "explorer": "forecast",
    "trust": "forecast",
    "frequency": "baseline",
    "growth": "baseline",
    "burst": "baseline",
    "z-score": "baseline",
    "explorer without trust": "ablation",
    "explorer, nearest to the bar only": "ablation",
    "trust, equal for all": "ablation",
    "trust, shuffled": "ablation",
    "trust without spill-over": "ablation",
    "trust without penalty": "ablation",
}
_RESAMPLES = 1000
_CHANCE_BANDS = (0, 0.05, 0.1, 0.2, 0.4, 1)


class Backtest:
    KEPT = ("waiting", "scores", "shown", "events")

    def __init__(self, horizon: int) -> None:
        self.horizon, each = horizon, len(METHODS)
        self.waiting = Diary(
            key=KEY,
            signals=(np.float32, SIGNALS),
            odds=np.float32,
            scores=(np.float32, each),
            picked=(bool, each),
            reached=np.float32,
        )
        self.scores = Diary(
            hits=(np.int32, each), precision=(np.float32, each), positives=np.int32, pool=np.int32
        )
        self.shown = Diary(odds=np.float32, chance=np.float32, came_true=bool)
        self.events = Diary(
            in_pool=bool, lead=(np.int32, each)
        )  # how long before it each method first named it

    def observe(self, cycle: int, watched: Standing) -> None:
        """Note how far the waiting phrases got in this cycle, and who saw its breakouts coming."""
        reached = np.where(
            watched.is_hot,
            watched.support[0] / watched.bar,
            np.minimum(watched.support[0] / watched.bar, 0.99),
        )
        events = watched.keys[watched.is_new & watched.is_concept]
        in_pool, lead = np.zeros(len(events), bool), np.zeros((len(events), len(METHODS)), np.int32)
        for issued in range(cycle - 1, cycle - self.horizon - 1, -1):
            pool = self.waiting[issued]
            keys = np.ascontiguousarray(pool["key"])
            pool["reached"] = np.maximum(pool["reached"], look_up(watched.keys, reached, keys))
            places = find(keys, events)
            found = places >= 0
            in_pool |= found
            lead[found] = np.where(pool["picked"][places[found]], cycle - issued, lead[found])
        self.events.write(cycle, in_pool=in_pool, lead=lead)

    def close(self, issued: int) -> np.ndarray:
        """Score the lists of that cycle. Returns its pool, with the outcomes."""
        pool = self.waiting[issued]
        self.waiting.forget_before(issued + 1)
        if len(pool):
            came_true = pool["reached"] >= 1
            shown = pool["picked"][:, 0]
            self.shown.write(
                issued, odds=pool["odds"][shown], chance=pool["scores"][shown, 0], came_true=came_true[shown]
            )
            self.scores.write(
                issued,
                hits=[pool["picked"][came_true].sum(axis=0)],
                precision=[[average_precision(scores, came_true) for scores in pool["scores"].T]],
                positives=came_true.sum(),
                pool=len(pool),
            )
        return pool

    def records(self, first: int, last: int) -> list[dict[str, Any]]:
        """Each method's record on the lists issued in these cycles, with paired intervals for the gaps."""
        scores, events = self.scores.rows, self.events.rows
        scores = scores[(scores["cycle"] >= first) & (scores["cycle"] <= last)]
        events = events[(events["cycle"] >= first + self.horizon) & (events["cycle"] <= last + 1)]
        if not len(scores):
            return []
        precision = scores["hits"] / TOP
        resampled = block_bootstrap(precision, 2 * self.horizon)
        records = []
        for at, (method, kind) in enumerate(METHODS.items()):
            leads = events["lead"][:, at]
            against = int(kind == "ablation" and method.startswith("trust"))
            records.append(
                {
                    "method": method,
                    "kind": kind,
                    "precision_at_10": _mean(precision[:, at]),
                    "interval": _interval(resampled[:, at]),
                    "compared_with": list(METHODS)[against],
                    "behind_by": _interval(resampled[:, against] - resampled[:, at]),
                    "average_precision": _mean(scores["precision"][scores["positives"] > 0, at]),
                    "recall": _mean(leads > 0),
                    "median_lead": float(np.median(leads[leads > 0])) if leads.any() else None,
                    "base_rate": round(float(scores["positives"].sum() / scores["pool"].sum()), 4),
                    "ceiling": _mean(np.minimum(scores["positives"], TOP) / TOP),
                    "breakouts": len(events),
                    "breakouts_in_pool": _mean(events["in_pool"]),
                    "cycles": len(scores),
                }
            )
        return records


def verdict(records: list[dict[str, Any]], dates: str, horizon: str) -> str:
    """The records in plain words."""
    if not records:
        return f"There is no track record yet: a prediction is scored {horizon} after it is made."
    by_method = {record["method"]: record for record in records}
    own = by_method["explorer"]
    rule = max((r for r in records if r["kind"] == "baseline"), key=lambda r: r["precision_at_10"])
    if not own["ceiling"]:
        return f"There is no track record yet: from {dates}, no watched phrase broke out."

    def gap(record: dict[str, Any], ahead: str, level: str, behind: str) -> str:
        low, high = record["behind_by"]
        return ahead if low > 0 else behind if high < 0 else level

    def of_ten(record: dict[str, Any], field: str = "precision_at_10") -> str:
        return f"{TOP * record[field]:.{2 if record[field] < 0.1 else 1}f}"

    lead = gap(rule, "That lead is beyond chance", "The difference may be chance", "The rule did better")
    trust = gap(
        by_method["explorer without trust"], "improved it", "made no clear difference", "made it worse"
    )
    return (
        f"From {dates}, on average {of_ten(own)} phrases of each top ten broke out within {horizon}, "
        f"against {of_ten(rule)} for the best simple rule ({rule['method']}). {lead}. "
        "Ten picked at random would get "
        f"{of_ten(own, 'base_rate')}, and perfect foresight at most {of_ten(own, 'ceiling')}. Trust alone "
        f"got {of_ten(by_method['trust'])}; adding trust to a phrase's own history {trust}."
    )


def calibration(chances: np.ndarray, came_true: np.ndarray) -> list[dict[str, Any]]:
    """For bands of stated chance: how many predictions, their mean chance, and the share that came true."""
    bands = np.digitize(chances, _CHANCE_BANDS[1:-1])
    return [
        {
            "from": _CHANCE_BANDS[band],
            "to": _CHANCE_BANDS[band + 1],
            "predictions": int((bands == band).sum()),
            "stated": _mean(chances[bands == band]),
            "came_true": _mean(came_true[bands == band]),
        }
        for band in np.unique(bands)
    ]


def average_precision(scores: np.ndarray, came_true: np.ndarray) -> float:
    """Tied scores count as one step. A score of 0 is an abstention, and finds nothing."""
    if not came_true.any():
        return 0.0
    everything, found = np.sort(scores), np.sort(scores[came_true])
    precision = (len(found) - np.searchsorted(found, found)) / (
        len(scores) - np.searchsorted(everything, found)
    )
    return float((precision * (found > 0)).mean())


def block_bootstrap(values: np.ndarray, block: int) -> np.ndarray:
    """Column means of resampled rows, drawn in circular blocks because neighbouring cycles share outcomes."""
    size = len(values)
    block = max(1, min(block, size // 3))
    means = values[(np.arange(size)[:, None] + np.arange(block)) % size].mean(axis=1)
    drawn = np.random.default_rng(0).multinomial(-(-size // block), np.full(size, 1 / size), _RESAMPLES)
    return drawn @ means / drawn.sum(axis=1, keepdims=True)


def _interval(resampled: np.ndarray) -> list[float]:
    return (np.quantile(resampled, [0.025, 0.975]).round(4) + 0.0).tolist()


def _mean(values: np.ndarray) -> float | None:
    return round(float(values.mean()), 4) if len(values) else None
