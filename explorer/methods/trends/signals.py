"""What the forecast looks at: each candidate's own history, the posts around it, and who wrote them.

Nearly all are logarithms of ratios, mostly to the phrase's bar, so they mean the same in any corpus.
"""

import numpy as np
from scipy.sparse import csc_array

from explorer.methods.trends import baselines
from explorer.methods.trends.history import History, Standing
from explorer.methods.trends.window import Window
from explorer.methods.trends.words import CUES

STAYING, NEWEST = 0, 1  # the signals from which the forecast guesses before it has learned anything
TRUST_SIGNALS = 4  # the last ones, which the ablation without trust does not see
SIGNALS = 43 + len(CUES) + TRUST_SIGNALS
_LASTING = 0.5  # the share of a surge that is left a cycle later


def own_history(window: Window, pool: Standing, history: History) -> list[np.ndarray]:
    """These come first, beginning with STAYING and NEWEST."""
    settings, bar, usual = history.settings, pool.bar, pool.usual + 1
    staying = window.count(max(settings.window - 1, 1))[0][pool.phrases]  # still in the next window
    late = [window.count(age)[0][pool.phrases] for age in (1 / 8, 1 / 4, 1 / 2)]
    past = pool.support[settings.window :]
    quarter = max(len(past) // 4, 1)
    coming, bars = history.outlook(window.cycle, pool)
    prospects = _prospects(window, pool, coming, bars)
    ratios = [
        *((count + 0.5) / bar for count in (staying, *pool.authors[:3], *late, pool.support[0])),
        (past.max(axis=0) + 1) / bar,
        (past[:quarter].mean(axis=0) + 1) / usual,
        (past[-quarter:].mean(axis=0) + 1) / usual,
        (history.level[pool.keys] + 0.5) / usual,
        (pool.support[0] + 1) / usual,
        bar / pool.floor,
        bars[0] / bar,
        prospects[0],
        prospects[:2][-1],
        prospects.max(axis=0),
        usual,
        window.uses[pool.phrases] / pool.support[0],
        baselines.growth(pool.authors),
    ]
    return [
        *np.log(ratios),
        past.std(axis=0) / usual,
        (past == 0).mean(axis=0),
        history.breakouts[pool.keys],
        np.arcsinh(baselines.z_score(pool.authors)),
    ]


def _prospects(window: Window, pool: Standing, coming: np.ndarray, bars: np.ndarray) -> np.ndarray:
    """For each cycle ahead: the support that a phrase can expect to gain, over what it will lack of its bar.

    Its older posts leave the window, and its share of the `coming` posts sinks back to the usual one.
    """
    length, ages, totals = window.stream.settings.window, window.ages, pool.totals
    fresh = np.exp(3 * (ages.min() - ages))
    recent, counted = (
        window.share(by_post.take(window.mentions.posts))[pool.phrases] for by_post in (fresh, ages <= length)
    )
    pace = (pool.support[0] * recent / counted + 0.3) / (fresh.sum() + 0.03 * totals.mean() + 1)
    usual = pool.authors[1:].sum(axis=0) / (totals[1:].sum() + 1)
    steps = np.arange(1, len(coming) + 1)
    gains = coming[:, None] * (usual + np.outer(_LASTING**steps, np.maximum(pace - usual, 0)))
    prospects = []
    for step, bar in enumerate(bars, 1):
        left = window.count(length - step)[0][pool.phrases] if step < length else 0
        prospects.append(
            (gains[max(step - length, 0) : step].sum(axis=0) + 0.3) / np.maximum(bar - left, 0.5)
        )
    return np.array(prospects)


def surroundings(window: Window, watched: Standing, held: csc_array, pool: Standing) -> list[np.ndarray]:
    """The company a phrase keeps in its posts, the newer ones counting more, and how busy the stream is."""
    words, text, mentions = window.reader.words, window.text, window.mentions
    surge = np.log(np.maximum((watched.authors[0] + 1) / (watched.authors[1:].mean(axis=0) + 2), 1))
    nearing = np.minimum(watched.authors[0] / watched.bar, 1.5) ** 2 * (
        watched.support[0] > 2 * watched.usual
    )
    company = held @ np.column_stack([watched.is_hot, watched.is_new, surge, np.ones(len(surge)), nearing])
    cues = words.cues.take(text.forms)
    cued = np.zeros(len(window.posts), np.uint8)
    found = np.flatnonzero(cues > 0)
    np.bitwise_or.at(cued, text.post_of[found], cues[found])
    by_post = [
        np.ones(len(window.posts)),
        np.minimum(company[:, 0], 3),
        np.minimum(company[:, 1], 2),
        company[:, 2] / (company[:, 3] + 1),
        company[:, 4],
        ~window.is_original,
        np.bincount(window.voices)[window.voices] ** -0.5,
        *(cued >> bit & 1 for bit in range(len(CUES))),
    ]
    fresh = np.exp(-window.ages)
    sums = (held.T @ (np.array(by_post) * fresh).T)[watched.in_pool].T
    fresher = (held.T @ fresh**3)[watched.in_pool]
    settings, totals = window.stream.settings, watched.totals
    # How far each phrase would get in a window of the usual size, at its present pace.
    reach = totals.mean() * settings.window / pool.bar
    paces = [(sums[0] + 0.2) / (fresh.sum() + 1) * reach, (fresher + 0.2) / ((fresh**3).sum() + 1) * reach]
    firsts = text.forms.take(mentions.starts)
    shapes = [
        window.share(is_so)
        for is_so in (
            words.is_capital.take(firsts) & ~text.opens.take(mentions.starts),
            words.is_tag.take(firsts),
            mentions.is_last,
        )
    ]
    season = settings.season or 1
    coming = [totals[max(season - ahead, 0) :: season].mean() for ahead in (1, 2)]
    volumes = np.log((np.array([*totals[:2], *coming, window.active(1 / 4)[1]]) + 1) / (totals.mean() + 1))
    return [
        *sums[1:] / (sums[0] + 1),
        *np.log(paces),
        *(shape[pool.phrases] for shape in shapes),
        mentions.lengths[window.example[pool.phrases]] > 1,
        *np.repeat(volumes[:, None], len(pool.keys), axis=1),
    ]


def trust(belief: np.ndarray, pairs: np.ndarray, held: csc_array, earliness: np.ndarray) -> list[np.ndarray]:
    """`pairs` is the belief under equal trust, and `earliness` is by post."""
    posts = np.diff(held.indptr)
    return [
        np.log1p(belief),
        belief / (pairs + 1),
        held.T @ np.log(earliness) / (posts + 1),
        np.log1p(held.T @ np.maximum(earliness - 1, 0)),
    ]
