"""A category and a score for every document, or none. The paper stops at phrases; this part is ours."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from explorer.methods.categories.reading import choose_reading
from explorer.methods.categories.seeds import Seeds
from explorer.methods.categories.space import Space
from explorer.methods.categories.subjects import LEAST_FIT, learn_subjects
from explorer.progress import report

UNASSIGNED = -1
SEED_EVIDENCE = 6.0  # log odds that an accepted or rejected phrase is worth to a section
FIT_EVIDENCE = 16.0  # and that a full fit is worth, where a name is a subject too
BATCH = 50_000


@dataclass(frozen=True, eq=False)
class Assignment:
    categories: np.ndarray  # for each row of the corpus; UNASSIGNED if it fits none or is not selected
    scores: np.ndarray  # from 0 to 1: the fit to its category, or to the nearest
    is_section: np.ndarray  # for each category, whether its name was read as a section


def assign(space: Space, seeds: list[Seeds], rows: np.ndarray, reading: str) -> Assignment:
    """Assign these rows by models of the whole corpus, so that no selection changes a document's category."""
    index = space.index
    lengths = index.term_counts.sum(axis=1)
    padded = lengths + np.median(lengths[space.rows])

    def prominence(counts: list[np.ndarray], chosen: np.ndarray) -> np.ndarray:
        return np.sqrt(np.stack([column[chosen] for column in counts], axis=1) / padded[chosen, None])

    mentions = [seed.mentions for seed in seeds]
    rejections = [seed.rejected.counts for seed in seeds]
    examples = np.maximum(prominence(mentions, space.rows) - prominence(rejections, space.rows), 0)
    unheard = [np.isin(space.terms, s.own.terms + s.relatives.terms + s.rejected.terms) for s in seeds]
    subjects = learn_subjects(space.features, space.text_keys[space.rows], examples, unheard)
    read = choose_reading(space, subjects, examples, reading)
    is_section, sections = read.is_section, read.sections

    telling = np.sqrt(np.maximum(subjects.typical / np.maximum(examples.mean(axis=0), 1e-6), 1))
    categories, scores = np.full(index.size, UNASSIGNED, np.int32), np.zeros(index.size, np.float32)
    for done in range(0, len(rows), BATCH):
        report("Assigning documents", done, len(rows))
        batch = rows[done : done + BATCH]
        features = space.features_of(batch)
        against = np.minimum(prominence(rejections, batch) / subjects.typical, 1)
        fits = subjects.fit(features, space.text_keys[batch], prominence(mentions, batch)) * (1 - against)
        backing = FIT_EVIDENCE * fits * read.is_subject
        fits *= ~is_section
        # Where a document fits several subjects, the more telling name wins: North Korea over US.
        chosen = (fits * np.where(fits >= LEAST_FIT, telling, 1)).argmax(axis=1)
        score = np.minimum(fits[np.arange(len(batch)), chosen], 1)
        chosen[score < LEAST_FIT] = UNASSIGNED
        if sections:
            added = np.minimum(prominence([seed.added for seed in seeds], batch) / subjects.typical, 1)
            evidence = sections.evidence(features)
            evidence[:, : is_section.sum()] += (SEED_EVIDENCE * (added - against) + backing)[:, is_section]
            chances = softmax(evidence, axis=1)[:, : is_section.sum()]
            has_words = features.sum(axis=1) > 0
            free = (chosen == UNASSIGNED) & has_words
            fitting = free & (evidence.argmax(axis=1) < is_section.sum()) & (evidence.max(axis=1) > 0)
            chosen[fitting] = np.flatnonzero(is_section)[chances[fitting].argmax(axis=1)]
            score[free] = chances[free].max(axis=1)
        categories[batch], scores[batch] = chosen, score
    return Assignment(categories, scores, is_section)
