"""The simple forecasts to beat. Counts are cycles x phrases, the newest cycle first."""

import numpy as np


def growth(authors: np.ndarray) -> np.ndarray:
    """The newest cycle's authors against the mean of the three before."""
    return (authors[0] + 1) / (authors[1:4].mean(axis=0) + 1)


def z_score(authors: np.ndarray) -> np.ndarray:
    """The newest cycle's authors, in standard deviations above the earlier ones."""
    return (authors[0] - authors[1:].mean(axis=0)) / (authors[1:].std(axis=0) + 1)


def burst(posts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Kleinberg's two states, run forward only: how much cheaper it is to end in the burst state.

    The base rate is that of the earlier cycles, the burst rate twice that, and going up costs ln(cycles).
    """
    base = (posts[1:].sum(axis=0) + 0.5) / (totals[1:].sum() + 1)
    high = np.minimum(2 * base, (1 + base) / 2)
    per_mention, per_silence = np.log(high / base), np.log((1 - high) / (1 - base))
    up = np.log(len(posts))
    lead = np.full(posts.shape[1], -up)
    for mentions, total in zip(posts[::-1], totals[::-1], strict=True):
        lead = np.clip(lead, -up, 0) + mentions * per_mention + (total - mentions) * per_silence
    return lead
