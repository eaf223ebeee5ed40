"""Names read as sections, such as sport and business: broad parts of a corpus that seldom say their name.

Clusters grow from the documents that mention each name, beside a few unnamed ones if the corpus plainly has
further parts. Naive Bayes then settles the borders.
"""

from dataclasses import dataclass

import numpy as np

from explorer.methods.categories.space import Space, centred, softmax, unit_length

AXES = 40
SHARPNESS = (4.0, 30.0)  # from soft to hard, so that the first rounds commit to little
ANCHOR = 0.25  # of a named centre, which stays with the documents that mention the name
ROUNDS = 20
MOST_UNNAMED = 4
SPLIT_COST = 0.01  # in mean silhouette, for an unnamed cluster that uses a name more than the corpus does
KEPT_INFORMATION = 0.9  # of what the named clusters give alone
LEAST_INFORMATION = 0.65  # of the best that any number of unnamed clusters gives
JOINING_RATE = 2 / 3
CANDIDATES = 24
BAYES_ROUNDS = 3
BAYES_SHARPNESS = 2.0
SHARED_LANGUAGE = 0.1
MOST_CLUSTERED = 20_000


@dataclass(frozen=True, eq=False)
class Sections:
    weights: np.ndarray  # terms x (categories, then unnamed parts): log odds against the whole corpus

    def evidence(self, space: Space, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Log odds of each document for each part, and whether it has any word to go by."""
        products, totals = space.weighed(rows, self.weights[None])
        return BAYES_SHARPNESS * products, totals > 0


def learn_sections(space: Space, prominence: np.ndarray) -> Sections:
    """Learn from the documents of the space; `prominence` is those by categories."""
    # The first documents are a sample of all, but a rare name needs every mention.
    points, mentions = centred(space.layout[:, :AXES]), (prominence**2).astype(np.float32)
    starts = unit_length(mentions.T @ points)
    centres, parts = _best_centres(points[:MOST_CLUSTERED], mentions[:MOST_CLUSTERED], starts)
    members = np.eye(parts.max() + 1, dtype=np.float32)[parts[(points @ centres.T).argmax(axis=1)]]
    for _ in range(BAYES_ROUNDS):
        uses = space.features.T @ members
        overall = np.maximum(uses.sum(axis=1, keepdims=True) / uses.sum(), 1e-20)
        lifts = uses / np.maximum(uses.sum(axis=0), 1e-12) / overall
        sections = Sections(np.log(SHARED_LANGUAGE + (1 - SHARED_LANGUAGE) * lifts))
        members = softmax(sections.evidence(space, space.rows)[0], axis=1)
    return sections


def _best_centres(points: np.ndarray, mentions: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Centres and the part of each. Unnamed ones are added if they separate better and scatter no name."""
    candidates = settle(points, mentions[:, :0], points[:CANDIDATES])
    closeness, covered = points @ candidates.T, (points @ starts.T).max(axis=1, keepdims=True)
    trials = []
    for _ in range(MOST_UNNAMED + 1):
        centres = settle(points, mentions, starts)
        clusters = (points @ centres.T).argmax(axis=1)
        rates = _name_rates(mentions, clusters, len(centres))
        parts = join_clusters(rates, centres)
        splits = (rates[:, len(rates) :] > 1).any(axis=0).sum()
        information = _name_information(mentions, parts[clusters])
        trials.append((_silhouette(points, clusters) - SPLIT_COST * splits, information, centres, parts))
        farthest = np.maximum(closeness - covered, 0).sum(axis=0).argmax()
        starts = np.vstack([starts, candidates[farthest]])
        covered = np.maximum(covered, closeness[:, [farthest]])
    needed = max(KEPT_INFORMATION * trials[0][1], LEAST_INFORMATION * max(trial[1] for trial in trials))
    return max((trial for trial in trials if trial[1] >= needed), key=lambda trial: trial[0])[2:]


def _name_rates(mentions: np.ndarray, clusters: np.ndarray, count: int) -> np.ndarray:
    """Names by clusters: how much each is used there, where 1 is as much as in the whole corpus."""
    inside = clusters[:, None] == np.arange(count)
    return mentions.T @ inside / np.maximum(np.outer(mentions.mean(axis=0), inside.sum(axis=0)), 1e-12)


def join_clusters(rates: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Each cluster's part, so that no section is cut in two.

    An unnamed cluster joins a section if it uses the name nearly as much as the section does; or if it
    resembles the section, and uses the name nearly as much as the whole corpus does.
    """
    named, parts = len(rates), np.arange(len(centres))
    closeness = centres[:named] @ centres.T
    may_join = rates > JOINING_RATE * rates.diagonal()[:, None]
    may_join |= (closeness > 0) & (rates > JOINING_RATE)
    nearest = np.where(may_join, closeness, -np.inf).argmax(axis=0)
    return np.unique(np.where((parts >= named) & may_join.any(axis=0), nearest, parts), return_inverse=True)[
        1
    ]


def settle(points: np.ndarray, mentions: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Soft spherical k-means. The first centres are named, one for each column of `mentions`."""
    # With a row per centre, NumPy's sums over the centres run along memory.
    named, across, mentions = mentions.shape[1], points.T.copy(), mentions.T.copy()
    for sharpness in np.geomspace(*SHARPNESS, ROUNDS).tolist():
        members = softmax(sharpness * centres @ across, axis=0)
        centres = unit_length(members @ points)
        anchors = unit_length((members[:named] * mentions) @ points)
        centres[:named] = unit_length((1 - ANCHOR) * centres[:named] + ANCHOR * anchors)
    return centres


def _silhouette(points: np.ndarray, clusters: np.ndarray) -> float:
    """How much nearer documents are to their own centre than to the next, from 0 to 1."""
    members = (clusters[:, None] == np.unique(clusters)).astype(np.float32)
    if members.shape[1] < 2:
        return 0.0
    second, first = np.sort(points @ unit_length(members.T @ points).T, axis=1)[:, -2:].T
    return float(np.mean((first - second) / np.maximum(1 - second, 1e-6)))


def _name_information(mentions: np.ndarray, clusters: np.ndarray) -> float:
    """How much the names gather in their own clusters, in nats per mention."""
    inside = clusters[:, None] == np.arange(mentions.shape[1])
    sizes = inside.mean(axis=0).clip(1e-6, 1 - 1e-6)
    shares = ((mentions * inside).sum(axis=0) / np.maximum(mentions.sum(axis=0), 1e-12)).clip(sizes, 1)
    both, expected = np.stack([shares, 1 - shares]), np.stack([sizes, 1 - sizes])
    return float((both * np.log(np.maximum(both, 1e-30) / expected)).sum(axis=0).mean())
