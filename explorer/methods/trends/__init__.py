"""Trend prediction from trusted authors, after two posts on Fibercorps Social (2011).

Authors who used a phrase before it became hot earn trust in it and in its domain, and what they then mention
beside it is believed to be next. The posts give no amounts and no results, so all numbers are ours.
Departures: hot means breaking out against a phrase's own past; the default forecast learns from belief and
from that past together; only the opening of a long document is read. docs/trends.md has the details.
"""

from explorer.corpus.corpus import Corpus, check_corpus
from explorer.corpus.periods import Day
from explorer.errors import check_choice, check_whole
from explorer.methods.trends.overview import Overview
from explorer.methods.trends.result import FORECASTS, Trends
from explorer.methods.trends.state import caught_up
from explorer.methods.trends.stream import Stream
from explorer.methods.trends.watch import MOST_STORIES

__all__ = ["Trends", "trends"]


def trends(
    corpus: Corpus,
    *,
    top: int = 10,
    at: Day | None = None,
    forecast: str = "explorer",
    cycle: str | None = None,
    by: str = "authors",
    hot: str = "breakout",
    domains: str = "kmeans",
    window: int | None = None,
    horizon: int | None = None,
    rise: float | None = None,
    min_authors: int | None = None,
) -> Trends:
    """What is hot, what is about to be, who is usually early, and how often such forecasts came true.

    `at` replays an earlier date; with "all", the records cover every date. At most 20 stories are listed for
    one. `forecast` is "explorer" or the pure "trust". `cycle` (hour, day, week, month or year) defaults from
    the rate of the documents, and with it `window` and `horizon`, both in cycles, `rise` and `min_authors`.
    `by` is "authors", for whom sources stand in where there are none, or "source". `hot` is "breakout" or
    "frequent" (the 50 most used). `domains` is "kmeans", "hierarchical" or "fuzzy".

    Raises InputError without dates, or without three authors or sources.
    """
    check_corpus(corpus)
    check_choice("forecast", forecast, FORECASTS)
    check_whole("top", top, 1, 10_000)
    rules = {"by": by, "hot": hot, "domains": domains}
    stream = Stream(
        corpus, cycle=cycle, window=window, horizon=horizon, rise=rise, min_authors=min_authors, **rules
    )
    cycles = stream.busy_cycles if at == "all" else [stream.cycle_at(at)]
    overview = Overview(caught_up(corpus, stream))
    return Trends(corpus, overview, tuple(map(int, cycles)), forecast, min(top, MOST_STORIES))
