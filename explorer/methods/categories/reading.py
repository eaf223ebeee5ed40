"""Whether names are sections, which share out the corpus, or subjects, which only some documents are about.

The test is how the name lies in the cluster that grows from it. "Sport" is spread thinly over all of its
cluster. "Canada" sits in one corner of it, and "China" stands in every central document.
"""

from dataclasses import dataclass

import numpy as np

from explorer.methods.categories.sections import Sections, learn_sections
from explorer.methods.categories.space import SMALL_CORPUS, Space, centred
from explorer.methods.categories.subjects import LEAST_FIT, Subjects, likeness

READINGS = ("auto", "sections", "subjects")
MOST_EXPLICIT = 0.65
LEAST_SPREAD = 0.34
MOST = 2 / 3
FEWEST_MENTIONS = 10


@dataclass(frozen=True, eq=False)
class Reading:
    """Subjects take their documents first, and sections share out the rest. A name that is both shares too."""

    is_subject: np.ndarray
    is_section: np.ndarray
    sections: Sections | None = None


def choose_reading(
    space: Space, subjects: Subjects, examples: np.ndarray, wanted: str, *, are_proper: bool
) -> Reading:
    """`examples` is the prominence of each name in the space's documents. Proper names are such as China."""
    every = np.ones(examples.shape[1], bool)
    if wanted == "subjects" or (wanted == "auto" and len(space.rows) < SMALL_CORPUS):
        return Reading(every, ~every)
    sections = learn_sections(space, examples)
    if wanted == "sections":
        return Reading(~every, every, sections)

    spread, held, explicit = _name_positions(space, subjects, sections, examples)
    mentions = (examples > 0).sum(axis=0)
    spread *= mentions >= FEWEST_MENTIONS  # a handful of mentions can lie anywhere by chance
    covers_corpus = sections.weights.shape[1] == len(every) and np.median(spread) >= LEAST_SPREAD
    # Among a few names, one that its cluster seldom says shows that the user thinks in sections.
    is_said = (np.median(explicit) if covers_corpus else explicit.min()) >= MOST_EXPLICIT
    if is_said or (are_proper and not covers_corpus):
        fits = subjects.fit(space, space.rows, examples)
        fills = covers_corpus and np.mean(fits.max(axis=1) >= LEAST_FIT) >= MOST
        return Reading(every, every, sections) if fills else Reading(every, ~every)
    if covers_corpus:  # only a name that plainly has no cluster of its own drops out
        is_section = ((spread >= 0.2) | (held >= 0.5)) & (mentions >= FEWEST_MENTIONS)
    else:  # the corpus has parts that no name stands for, so each name must earn its cluster
        is_section = (spread >= LEAST_SPREAD) & (held >= 1 / 3) & (mentions >= 30)
        is_section &= is_section.mean() > MOST
    if not is_section.any():
        return Reading(every, ~every)
    if not covers_corpus:  # the cluster of a name that dropped out is one more of those parts
        is_named = np.isin(range(sections.weights.shape[1]), np.flatnonzero(is_section))
        sections = Sections(sections.weights[:, np.argsort(~is_named, kind="stable")])
    elif not is_section.all():
        sections = learn_sections(space, examples[:, is_section])
    return Reading(~is_section, is_section, sections)


def _name_positions(space: Space, subjects: Subjects, sections: Sections, examples: np.ndarray) -> np.ndarray:
    """Three shares for each name.

    Spread: of its mentions in its cluster, those outside the quarter of documents that read most like them.
    Held: of all its mentions, those in its cluster.
    Explicit: of the most central quarter of its cluster, the documents that mention it.
    """
    clusters = sections.evidence(space, space.rows)[0].argmax(axis=1)
    alike = likeness(subjects.weights, space, space.rows)
    points = centred(space.layout)
    shares = np.zeros((3, examples.shape[1]))
    for name in np.intersect1d(clusters, range(examples.shape[1])):
        members = np.flatnonzero(clusters == name)
        weights, quarter = examples[members, name] ** 2, len(members) // 4 + 1
        by_likeness = np.argsort(-alike[members, name], kind="stable")
        by_centrality = np.argsort(-points[members] @ points[members].sum(axis=0), kind="stable")
        shares[:, name] = (
            weights[by_likeness[quarter:]].sum() / max(weights.sum(), 1e-12),
            weights.sum() / max((examples[:, name] ** 2).sum(), 1e-12),
            np.mean(weights[by_centrality[:quarter]] > 0),
        )
    return shares
