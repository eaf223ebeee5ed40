"""A category and a score for every document, or none. The paper stops at phrases; this part is ours."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack

from explorer.arrays import joined
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.methods.categories.reading import choose_reading
from explorer.methods.categories.seeds import Seeds
from explorer.methods.categories.space import Space, softmax
from explorer.methods.categories.subjects import LEAST_FIT, learn_subjects
from explorer.progress import report
from explorer.text.languages import language

UNASSIGNED = -1
SEED_EVIDENCE = 6.0  # log odds that an accepted or rejected phrase is worth to a section
UNSAID_COST = 0.01  # of a section's score
FIT_EVIDENCE = 16.0  # and that a full fit is worth, where a name is a subject too


@dataclass(frozen=True, eq=False)
class Assignment:
    categories: np.ndarray  # for each row of the corpus; UNASSIGNED if it fits none
    scores: np.ndarray  # from 0 to 1: the fit to its category, or to the nearest
    is_section: np.ndarray  # for each category, whether its name was read as a section


def assign(space: Space, seeds: list[Seeds], reading: str) -> Assignment:
    """Assign the whole corpus, so that no selection changes a document's category. The outcome is kept."""
    return Assignment(**space.cached(f"assignment {reading} {seeds}", lambda: _assign(space, seeds, reading)))


def _are_proper(index: Index, seeds: list[Seeds]) -> bool:
    """Whether the corpus writes most of the names with a capital, where that tells."""
    spelled = index.terms.gather([seed.own.terms[0] for seed in seeds if seed.own.terms])
    is_most = 2 * spelled.str.contains(r"^\p{Lu}").sum() > len(seeds)
    return is_most and not language(index.language).capitalises_nouns


def _assign(space: Space, seeds: list[Seeds], reading: str) -> Values:
    padding = np.median(space.lengths[space.rows])

    def prominence(counts: csr_array, rows: np.ndarray) -> np.ndarray:
        return np.sqrt(counts[rows].toarray() / (space.lengths[rows, None] + padding))

    report("Reading the names")
    mentions = hstack([seed.mentions for seed in seeds]).tocsr()
    rejections = hstack([seed.rejected.counts for seed in seeds]).tocsr()
    additions = hstack([seed.added.counts for seed in seeds]).tocsr()
    examples = np.maximum(prominence(mentions, space.rows) - prominence(rejections, space.rows), 0)
    subjects = learn_subjects(
        space, examples, [s.own.terms + s.relatives.terms + s.rejected.terms for s in seeds]
    )
    read = choose_reading(space, subjects, examples, reading, are_proper=_are_proper(space.index, seeds))
    is_section, sections = read.is_section, read.sections
    telling = np.sqrt(np.maximum(subjects.typical / np.maximum(examples.mean(axis=0), 1e-6), 1))

    def judge(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        batch = np.arange(first, last)
        against = np.minimum(prominence(rejections, batch) / subjects.typical, 1)
        fits = np.zeros_like(against)
        if read.is_subject.any():
            fits = subjects.fit(space, batch, prominence(mentions, batch)) * (1 - against)
        backing = FIT_EVIDENCE * fits * read.is_subject
        fits *= ~is_section
        # Where a document fits several subjects, the more telling name wins: North Korea over US.
        chosen = (fits * np.where(fits >= LEAST_FIT, telling, 1)).argmax(axis=1)
        score = np.minimum(fits[np.arange(len(batch)), chosen], 1)
        chosen[score < LEAST_FIT] = UNASSIGNED
        if sections:
            added = np.minimum(prominence(additions, batch) / subjects.typical, 1)
            evidence, has_words = sections.evidence(space, batch)
            evidence[:, : is_section.sum()] += (SEED_EVIDENCE * (added - against) + backing)[:, is_section]
            chances = softmax(evidence, axis=1)[:, : is_section.sum()]
            free = (chosen == UNASSIGNED) & has_words
            fitting = free & (evidence.argmax(axis=1) < is_section.sum()) & (evidence.max(axis=1) > 0)
            chosen[fitting] = np.flatnonzero(is_section)[chances[fitting].argmax(axis=1)]
            score[free] = chances[free].max(axis=1)
            # Most chances are all but 1, so the documents that say the name are put first.
            said = np.minimum(prominence(mentions, batch) / subjects.typical, 1)
            score[fitting] *= 1 - UNSAID_COST * (1 - said[fitting, chosen[fitting]])
        return chosen.astype(np.int32), score.astype(np.float32)

    categories, scores = joined(space.index.in_blocks(judge, "Assigning documents"))
    return {"categories": categories, "scores": scores, "is_section": is_section}
