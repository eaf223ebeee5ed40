"""Names read as subjects, such as countries: a document uses the name, or reads like those that do.

Documents that mention the name are the only examples. A document's likeness to them is always judged by a
model that has not seen it, and is then turned into how much of the name one would expect in such a document.
"""

from dataclasses import dataclass

import numpy as np

from explorer.methods.categories.space import Space

FOLDS = 8
PRIOR_DOCUMENTS = 3  # that pull a term's evidence toward none
PRIOR_EXAMPLES = 2  # and as many of the documents that mention the name
LEVELS = 100  # of likeness
BLUR = 4  # levels
SHARED_LANGUAGE = 0.3  # of a subject's words, which are anybody's
CORE = 0.3  # the most typical documents, as a share of how many mention the name
MENTION_WEIGHT = 0.4
LEAST_FIT = 0.3
FEWEST_WORDS = 9  # that can speak for a whole document
NEVER_PASSING = 0.16  # a typical prominence no higher lets one mention carry a post of 30 content words


@dataclass(frozen=True, eq=False)
class Subjects:
    weights: np.ndarray  # folds x terms x categories
    curves: list[tuple[np.ndarray, np.ndarray]]  # from likeness to expected prominence, 0 to 1
    typical: np.ndarray  # each name's prominence in its core documents

    def fit(self, space: Space, rows: np.ndarray, prominence: np.ndarray) -> np.ndarray:
        """Documents by categories: about 1 for a typical document, and below LEAST_FIT for a stranger."""
        alike = likeness(self.weights, space, rows)
        expected = np.stack([np.interp(alike[:, c], *curve) for c, curve in enumerate(self.curves)], axis=1)
        return (1 - MENTION_WEIGHT) * expected + MENTION_WEIGHT * np.minimum(prominence / self.typical, 1.5)


def learn_subjects(space: Space, prominence: np.ndarray, unheard: list[list[int]]) -> Subjects:
    """Learn from the documents of the space. `unheard` are each category's own terms."""
    features, keys = space.features, space.text_keys[space.rows]
    examples = prominence**2 / np.maximum((prominence**2).mean(axis=0), 1e-12)
    examples = np.column_stack([examples, np.ones(len(keys))]).astype(np.float32)
    sums = np.stack(
        [features[keys % FOLDS == fold].T @ examples[keys % FOLDS == fold] for fold in range(FOLDS)]
    )
    others = np.maximum(sums.sum(axis=0) - sums, 0)
    one_example = len(keys) / np.maximum(np.count_nonzero(prominence, axis=0), 1).astype(np.float32)
    prior = (PRIOR_DOCUMENTS + PRIOR_EXAMPLES * one_example) * features.data.mean()
    lifts = (others[..., :-1] + prior) / (others[..., -1:] + prior)
    weights = np.log(SHARED_LANGUAGE + (1 - SHARED_LANGUAGE) * lifts)
    for category, terms in enumerate(unheard):
        columns = space.columns[terms]
        weights[:, columns[columns >= 0], category] = 0
    alike = likeness(weights, space, space.rows)
    calibrated = [_calibrate(*pair) for pair in zip(alike.T, prominence.T, strict=True)]
    return Subjects(weights, [curve for curve, _ in calibrated], np.array([level for _, level in calibrated]))


def likeness(weights: np.ndarray, space: Space, rows: np.ndarray) -> np.ndarray:
    """The mean evidence of each document's terms. Equal texts fall in one fold, and so get equal values."""
    products, totals = space.weighed(rows, weights)
    # A shorter remark is as if padded with words that say nothing.
    return products / np.maximum(totals, np.sqrt(FEWEST_WORDS, dtype=np.float32))[:, None]


def rising(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Isotonic regression of a few values, by its max-min formula. SciPy's costs each visitor 25 MB to import."""
    sums, sizes = (np.append(0, np.cumsum(part)) for part in (values * weights, weights))
    is_run = np.triu(np.ones((len(values),) * 2, bool))  # from a row's value to a column's
    means = (sums[1:] - sums[:-1, None]) / np.where(is_run, sizes[1:] - sizes[:-1, None], 1)
    lowest = np.minimum.accumulate(means[:, ::-1], axis=1)[:, ::-1]
    return np.where(is_run, lowest, -np.inf).max(axis=0)


def _calibrate(alike: np.ndarray, prominence: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], float]:
    mentions = prominence[prominence > 0]
    if not len(mentions):
        return (np.zeros(1), np.zeros(1)), 1e-6
    edges = np.linspace(float(alike.min()), float(alike.max()) + 1e-6, LEVELS + 1)
    sizes, sums = np.histogram(alike, edges)[0], np.histogram(alike, edges, weights=prominence)[0]
    blur = np.exp(-0.5 * (np.subtract.outer(range(LEVELS), range(LEVELS)) / BLUR) ** 2)[sizes > 0]
    levels, rates, sizes = (
        ((edges[1:] + edges[:-1]) / 2)[sizes > 0],
        blur @ sums / (blur @ sizes),
        sizes[sizes > 0],
    )
    expected = rising(rates, sizes)
    core = np.repeat(expected, sizes)[-max(10, int(CORE * len(mentions))) :].mean()
    usual, (passing, strong) = prominence.mean(), np.quantile(mentions, [0.25, 0.9])
    # The floors keep a name that is mostly mentioned in passing from making passing mentions typical.
    curve = np.clip((expected - usual) / max(core - usual, 0.75 * (strong - passing), 0.1 * strong), 0, 1)
    return (levels, curve), min(float(max(core, 0.8 * strong)), NEVER_PASSING)
