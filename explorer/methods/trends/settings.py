"""What counts as a trend, and in what steps it is watched.

A phrase's *support* is the number of authors who used it in the window. It is *hot* when that reaches its
*bar*, the largest of:

- a floor, `breadth` times the root of the number of authors usually active (25 of 430), and at least 3;
- `rise` x (its usual support + 1). In a window c times as full as usual, c x the usual + the root of c;
- twice its peak of a year before, if it burst then too.

It *breaks out* when it is hot after `quiet` cycles of not being so. That is the event to predict.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from explorer.corpus.periods import period_numbers, period_starts
from explorer.errors import InputError, check_choice, check_whole

HOT_RULES = ("breakout", "frequent")
DOMAIN_RULES = ("kmeans", "hierarchical", "fuzzy")
MOST_CYCLES = 20_000
MOST_USED = 50  # the phrases that are hot under the rule "frequent"
POSTS_PER_CYCLE = 20
_FEWEST_CYCLES = 20


@dataclass(frozen=True)
class Settings:
    """All lengths are in cycles."""

    cycle: str
    window: int
    past: int  # how far back a phrase's usual level is measured
    horizon: int  # how soon a prediction must come true
    quiet: int
    rise: float
    breadth: float = 1.2  # the floor, in roots of the number of active authors
    season: int = 0  # the length of a habit, such as a week of days
    year: int = 0
    lesson: int = 2000  # words put to the tagger each time the posts double
    min_authors: int | None = None
    hot: str = "breakout"
    domains: str = "kmeans"
    by: str = "authors"


DEFAULTS = {
    "hour": Settings("hour", window=3, past=72, horizon=6, quiet=12, rise=4, season=24, lesson=1000),
    "day": Settings("day", window=3, past=28, horizon=5, quiet=10, rise=4, season=7, year=365, lesson=1000),
    "week": Settings("week", window=2, past=12, horizon=4, quiet=6, rise=4, year=52),
    "month": Settings("month", window=2, past=12, horizon=3, quiet=6, rise=3, breadth=0.8, year=12),
    "year": Settings("year", window=2, past=6, horizon=3, quiet=5, rise=3, breadth=0.6),
}


def checked(**options: float | str | None) -> dict[str, Any]:
    """The options that are not None, if all are possible."""
    given = {name: value for name, value in options.items() if value is not None}
    choices = {
        "cycle": tuple(DEFAULTS),
        "hot": HOT_RULES,
        "domains": DOMAIN_RULES,
        "by": ("authors", "source"),
    }
    for name, value in given.items():
        if name in choices:
            check_choice(name, value, choices[name])
        elif name == "rise":
            if not isinstance(value, int | float) or not 1 < value <= 1000:
                raise InputError(f"rise must be a number above 1 and at most 1000, not {value!r}.")
        else:
            check_whole(
                name, value, *{"window": (1, 30), "horizon": (1, 30), "min_authors": (2, 10**6)}[name]
            )
    return given


def natural_cycle(dates: np.ndarray) -> str:
    """The shortest cycle that usually holds enough of the sorted dates; hours only while there are too few days."""
    chosen = "hour" if (dates != dates.astype("datetime64[D]")).any() else "day"
    hours, in_hour = _runs(period_numbers(dates, "hour"), np.ones(len(dates), np.int64))
    dates, filled = period_starts(hours, "hour"), len(hours)
    for cycle in ("day", "week", "month", "year"):
        numbers, posts = _runs(period_numbers(dates, cycle), in_hour)
        # Too few cycles are still better than as many with gaps between, as when dates are only years.
        if len(numbers) < min(8 if cycle == "day" else _FEWEST_CYCLES, 0.8 * filled):
            break
        chosen, filled = cycle, len(numbers)
        busy = (np.diff(numbers) == 1) & (np.minimum(posts[:-1], posts[1:]) >= POSTS_PER_CYCLE)
        if posts[:-1][busy].sum() >= posts[:-1].sum() / 3:
            break
    return chosen


def _runs(numbers: np.ndarray, amounts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values of sorted numbers, and the amount of each."""
    firsts = np.flatnonzero(np.diff(numbers, prepend=numbers[0] - 1))
    return numbers[firsts], np.add.reduceat(amounts, firsts)
