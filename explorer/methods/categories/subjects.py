"""Names read as subjects, such as countries: a document belongs if it uses the name, or reads like those that do.

Documents that mention the name are the only examples. A document's likeness to them is always judged by a
model that has not seen it, and is then turned into how much of the name one would expect in such a document.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.sparse import csr_array

FOLDS = 8
PRIOR_DOCUMENTS = 3  # that pull a term's evidence toward none
SHARED_LANGUAGE = 0.3  # of a subject's words, which are anybody's
CORE = 0.3  # the most typical documents, as a share of how many mention the name
MENTION_WEIGHT = 0.4
LEAST_FIT = 0.3


@dataclass(frozen=True, eq=False)
class Subjects:
    weights: np.ndarray  # folds x terms x categories
    curves: list[tuple[np.ndarray, np.ndarray]]  # from likeness to expected prominence, 0 to 1
    typical: np.ndarray  # each name's prominence in its core documents

    def fit(self, features: csr_array, keys: np.ndarray, prominence: np.ndarray) -> np.ndarray:
        """Documents by categories: about 1 for a typical document, and below LEAST_FIT for a stranger."""
        alike = likeness(self.weights, features, keys)
        expected = np.stack([np.interp(alike[:, c], *curve) for c, curve in enumerate(self.curves)], axis=1)
        return (1 - MENTION_WEIGHT) * expected + MENTION_WEIGHT * np.minimum(prominence / self.typical, 1.5)


def learn_subjects(
    features: csr_array, keys: np.ndarray, prominence: np.ndarray, unheard: list[list[int]]
) -> Subjects:
    """Learn from documents whose `keys` hash their text. `unheard` are each category's terms to leave aside."""
    examples = prominence**2 / np.maximum((prominence**2).mean(axis=0), 1e-12)
    examples = np.column_stack([examples, np.ones(len(keys))]).astype(np.float32)
    sums = np.stack(
        [features[keys % FOLDS == fold].T @ examples[keys % FOLDS == fold] for fold in range(FOLDS)]
    )
    others = np.maximum(sums.sum(axis=0) - sums, 0) + PRIOR_DOCUMENTS * features.data.mean()
    weights = np.log(SHARED_LANGUAGE + (1 - SHARED_LANGUAGE) * others[..., :-1] / others[..., -1:])
    for category, terms in enumerate(unheard):
        weights[:, terms, category] = 0
    alike = likeness(weights, features, keys)
    calibrated = [_calibrate(*pair) for pair in zip(alike.T, prominence.T, strict=True)]
    return Subjects(weights, [curve for curve, _ in calibrated], np.array([level for _, level in calibrated]))


def likeness(weights: np.ndarray, features: csr_array, keys: np.ndarray) -> np.ndarray:
    """The mean evidence of each document's terms. Equal texts have equal keys, and so equal values."""
    sums = np.zeros((len(keys), weights.shape[2]), np.float32)
    for fold in range(FOLDS):
        sums[keys % FOLDS == fold] = features[keys % FOLDS == fold] @ weights[fold]
    return sums / np.maximum(features.sum(axis=1), 1e-12)[:, None]


def _calibrate(alike: np.ndarray, prominence: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], float]:
    mentions = prominence[prominence > 0]
    if not len(mentions):
        return (np.zeros(1), np.zeros(1)), 1e-6
    levels, places, sizes = np.unique(alike, return_inverse=True, return_counts=True)
    expected = isotonic_regression(np.bincount(places, prominence) / sizes, weights=sizes).x
    core = np.repeat(expected, sizes)[-max(10, int(CORE * len(mentions))) :].mean()
    usual, (passing, strong) = prominence.mean(), np.quantile(mentions, [0.25, 0.9])
    # The floors keep a name that is mostly mentioned in passing from making passing mentions typical.
    curve = np.clip((expected - usual) / max(core - usual, 0.75 * (strong - passing), 0.1 * strong), 0, 1)
    return (levels, curve), float(max(core, 0.8 * strong))
