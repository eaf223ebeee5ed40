"""Names to begin with, for a corpus that comes with none."""

import numpy as np
from threadpoolctl import threadpool_limits

from explorer.arrays import best
from explorer.corpus.corpus import Corpus
from explorer.corpus.phrases import phrases
from explorer.methods.categories.guiding import word_support
from explorer.methods.categories.sections import AXES, settle
from explorer.methods.categories.space import Space, centred, learnt_space

CLUSTERS = 12
MOST_ALIKE = 0.4  # cosine of two names


def example_names(corpus: Corpus, *, count: int = 4) -> list[str]:
    """The most telling word or phrase of each of the corpus's clearest clusters."""
    with threadpool_limits(1, "blas"):
        space = learnt_space(corpus.index, 0)
        places = space.cached("examples", lambda: {"places": _leaders(space)})["places"]
    return phrases(corpus.index).labels.gather(space.units[places[:count]]).to_list()


def _leaders(space: Space) -> np.ndarray:
    points = centred(space.layout[:, :AXES])
    centres = settle(points, points[:, :0], points[:CLUSTERS])
    clusters = np.full(space.index.size, -1)
    clusters[space.rows] = (points @ centres.T).argmax(axis=1)
    support = word_support(
        Corpus(space.index).only(space.rows, "sample"), space, clusters, np.ones(len(clusters)), len(centres)
    )
    places: list[int] = []
    for leader in support.argmax(axis=1)[best(support.max(axis=1), CLUSTERS)]:
        if (space.directions(places) @ space.directions([leader])[0] < MOST_ALIKE).all():
            places.append(leader)
    return np.array(places or [int(space.frequencies.argmax())])
