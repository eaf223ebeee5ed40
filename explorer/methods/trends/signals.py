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
SIGNALS = 42 + len(CUES) + TRUST_SIGNALS


def own_history(window: Window, pool: Standing, history: History) -> list[np.ndarray]:
    """These come first, beginning with STAYING and NEWEST."""
    settings, bar, usual = history.settings, pool.bar, pool.usual + 1
    staying = window.count(max(settings.window - 1, 1))[0][pool.phrases]  # still in the next window
    late = [window.count(age)[0][pool.phrases] for age in (1 / 8, 1 / 4, 1 / 2)]
    past = pool.support[settings.window :]
    quarter = max(len(past) // 4, 1)
    next_bar, growth = history.outlook(window.cycle, pool)
    ratios = [
        *((count + 0.5) / bar for count in (staying, *pool.authors[:3], *late, pool.support[0])),
        (past.max(axis=0) + 1) / bar,
        (past[:quarter].mean(axis=0) + 1) / usual,
        (past[-quarter:].mean(axis=0) + 1) / usual,
        (history.level[pool.keys] + 0.5) / usual,
        (pool.support[0] + 1) / usual,
        bar / pool.floor,
        next_bar / bar,
        (staying + 0.5) / next_bar,
        (staying + 0.5 + 0.7 * min(growth, 3) * pool.authors[0]) / next_bar,  # some will be the same authors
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
