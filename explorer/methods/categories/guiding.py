"""The short refinement for new names: each gathers phrases one by one, and they pull the space apart.

The paper ranks by cosine alone. On a small corpus that finds rare surnames and sibling words (Mexico for
Canada), so the cosine is weighted by how much a phrase is used in the category's documents and nowhere else.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from explorer.arrays import best, offsets
from explorer.corpus.corpus import Corpus
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.phrases import Phrases, phrases
from explorer.methods.categories.assigning import UNASSIGNED, Assignment
from explorer.methods.categories.kernel import read_documents
from explorer.methods.categories.seeds import Seeds
from explorer.methods.categories.space import SMALL_CORPUS, Space, unit_length
from explorer.progress import report

ROUNDS = 10
TOKENS_PER_ROUND = 12_000
RATE = 0.005
SEED_PULL = 1.5  # of the seeds on what is searched for, against 1 for the learnt centre
REPULSION = 0.5  # of rejected phrases
FEWEST_DOCUMENTS = 5
ENOUGH_DAYS = 6  # a word seen on fewer belongs to one event more than to a category
ENOUGH_SOURCES = 3  # and one seen in fewer may be an outlet's habit
LEAST_PURITY = 0.2  # of a word's uses that lie in the category, beyond chance
PHRASE_BONUS = 1.1
PROPER_BONUS = 2.0  # a proper name calls for proper names
VARIETY = 0.3
LEAST_RELEVANCE = 0.04  # of the best phrase's
JUDGED_TOKENS = 1_500_000  # of each category, and twice as many of the unassigned documents
KEPT = 200  # phrases for each category, for a kappa range to choose from


@dataclass(frozen=True, eq=False)
class Phrase:
    text: str
    unit: int
    relevance: float
    kappa: float
    vector: np.ndarray


def representative_phrases(
    corpus: Corpus, space: Space, seeds: list[Seeds], assignment: Assignment, reading: str
) -> tuple[np.ndarray, list[list[Phrase]]]:
    """Each category's vector, and its phrases in the selection by relevance. A phrase serves one category."""
    name = f"phrases {reading} {seeds} {corpus.key}"
    kept = space.cached(name, lambda: _gather(corpus, space, seeds, assignment))
    units = space.units[kept["places"]]
    numbers = units.tolist(), kept["relevance"].tolist(), space.kappa[kept["places"]].tolist()
    found = list(map(Phrase, phrases(corpus.index).labels.gather(units), *numbers, kept["vectors"]))
    return kept["centres"], [found[first:last] for first, last in pairwise(kept["starts"])]


def _gather(corpus: Corpus, space: Space, seeds: list[Seeds], assignment: Assignment) -> Values:
    text = phrases(corpus.index)
    own = [space.places(found.own.units) for found in seeds]
    rejected = [space.places(found.rejected.units) for found in seeds]
    support = word_support(corpus, space, assignment.categories, assignment.scores, len(seeds))
    support[:, space.units >= len(corpus.index.terms)] *= PHRASE_BONUS
    support[:, np.concatenate(own)] = 0
    is_capitalised = text.labels.gather(space.units).str.contains(r"^\p{Lu}").to_numpy()
    for category, found in enumerate(seeds):
        support[category, rejected[category]] = 0
        if _is_proper(corpus.index, found.own.texts[0]):
            support[category, is_capitalised] *= PROPER_BONUS

    words, centres, relevance = _refine(space, support, own, rejected, np.random.default_rng(space.seed))
    chosen = [
        _distinct(text, space, _varied(scores, words, centre), found)
        for scores, centre, found in zip(relevance, centres, seeds, strict=True)
    ]
    places, sizes = np.concatenate(chosen), np.array(list(map(len, chosen)))
    return {
        "centres": centres,
        "starts": offsets(sizes),
        "places": places,
        "relevance": relevance[np.repeat(np.arange(len(seeds)), sizes), places],
        "vectors": unit_length(words[places]),
    }


def word_support(
    corpus: Corpus, space: Space, categories: np.ndarray, scores: np.ndarray, count: int
) -> np.ndarray:
    """Categories by words: high where a category's documents use a word widely, and no others do.

    A large category is judged by a sample, whose counts are scaled up.
    """
    index, text, size = corpus.index, phrases(corpus.index), len(space.units)
    rows = corpus.distinct_rows if len(corpus.distinct_rows) >= SMALL_CORPUS else corpus.rows
    places = np.ones(size, np.float32), (space.units.astype(np.int32), np.arange(size, dtype=np.int32))
    columns = csr_array(places, (len(text.labels), size))
    overall, masses, breadths = np.zeros(size), np.zeros((count, size)), np.zeros((count, size))
    for category in np.unique(categories[rows]).tolist():
        report("Comparing the categories", category + 1, count + 1)
        members = rows[categories[rows] == category]
        drawn = index.sample(members, tokens=JUDGED_TOKENS * (2 if category == UNASSIGNED else 1))
        uses, scale = text.count(drawn, columns=columns), len(members) / len(drawn)
        np.log1p(uses.data, out=uses.data)
        overall += scale * uses.sum(axis=0)
        if category != UNASSIGNED:
            documents = np.bincount(uses.indices, minlength=size)
            lasting = _breadth(uses, index.days[drawn], ENOUGH_DAYS)
            shared = _breadth(uses, index.source_ids[drawn], ENOUGH_SOURCES)
            is_frequent = documents >= np.clip(len(drawn) // 10, 1, FEWEST_DOCUMENTS)
            masses[category] = scale * (scores[drawn] @ uses)
            breadths[category] = np.log1p(scale * documents) ** 1.5 * lasting * shared * is_frequent
    expected = np.minimum(masses.sum(axis=1, keepdims=True) / (overall.sum() + 1), 0.5)
    excess = (masses - expected * overall) / (1 - expected)
    purity = np.where(excess >= LEAST_PURITY * overall, excess, 0) / (overall + 1)
    return (purity**1.25 * breadths).astype(np.float32)


def _breadth(uses: csr_array, groups: np.ndarray, enough: int) -> np.ndarray:
    """For each word, how many groups of documents use it, as a share of `enough` or of all that there are."""
    distinct, numbers = np.unique(groups, return_inverse=True)
    places = numbers.astype(np.int32), np.arange(len(groups), dtype=np.int32)
    by_group = csr_array((np.ones(len(groups), np.float32), places)) @ uses
    return np.minimum(np.bincount(by_group.indices, minlength=uses.shape[1]) / min(len(distinct), enough), 1)


def _is_proper(index: Index, name: str) -> bool:
    """Whether the documents nearly always write the name's words with a capital."""
    forms = np.flatnonzero(np.isin(index.form_terms, [term for term in index.term_ids(name) if term >= 0]))
    is_lower = index.forms.gather(forms).str.contains(r"^\p{Ll}").to_numpy()
    uses = index.form_counts["inside"][forms]
    return bool(uses[is_lower].sum() <= 0.25 * uses.sum())


def _refine(
    space: Space,
    support: np.ndarray,
    own: list[np.ndarray],
    rejected: list[np.ndarray],
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Train a copy of the space with the category term: words, centres, and each word's relevance to each."""
    model = (space.words.copy(), space.strengths.copy(), space.contexts.copy(), space.documents.copy())
    words, pools, live = model[0], (space.word_pool, space.document_pool), np.flatnonzero(support.any(axis=0))

    def directions(groups: list[np.ndarray]) -> np.ndarray:
        return unit_length(np.stack([unit_length(words[places]).sum(axis=0) for places in groups]))

    def relevance() -> np.ndarray:
        sought = unit_length(unit_length(centres) + SEED_PULL * directions(own)) - REPULSION * directions(
            rejected
        )
        scores = np.maximum(unit_length(sought) @ unit_length(words[live]).T, 0.01) * support[:, live]
        found = np.zeros_like(support)
        found[scores.argmax(axis=0), live] = scores.max(axis=0)
        return found

    # A name without a vector, such as a rare phrase, starts from its documents' words alone.
    centres = unit_length(directions(own) + directions([best(scores, ROUNDS) for scores in support]))
    state = int(random.integers(2**40))
    for step in range(ROUNDS):
        report("Gathering phrases", step, ROUNDS)
        members = [
            np.append(seeds, best(scores, step)) for seeds, scores in zip(own, relevance(), strict=True)
        ]
        sizes = np.array([len(places) for places in members])
        owners = np.repeat(np.arange(len(own)), sizes)
        guide = (centres, np.concatenate(members), owners, 1 / (len(own) * sizes[owners]))
        order = random.permutation(len(space.rows))
        order = order[offsets(np.diff(space.starts)[order])[:-1] < TOKENS_PER_ROUND]
        state = read_documents(
            space.stream, space.starts, order, model, pools, guide, RATE * (1 - step / ROUNDS), state
        )
    return words, unit_length(centres), relevance()


def _varied(scores: np.ndarray, words: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The best words, each marked down for repeating an earlier one, so that no one story fills the list."""
    places = best(scores * (scores >= LEAST_RELEVANCE * scores.max()), 2 * KEPT)
    directions = unit_length(words[places])
    beside = unit_length(directions - np.outer(directions @ centre, centre))
    repeats = np.maximum(beside @ beside.T, 0)
    left, order = np.log(scores[places]), []
    for _ in places:
        order.append(left.argmax())
        left += np.log(1 - VARIETY * repeats[order[-1]] ** 2)
        left[order[-1]] = -np.inf
    return places[order]


def _distinct(text: Phrases, space: Space, places: np.ndarray, seeds: Seeds) -> np.ndarray:
    """The places, without what holds or lies in a better or rejected phrase (Xi, Xi Jinping)."""
    taken: dict[int, list[set[int]]] = defaultdict(list)  # under each of its terms
    kept = []
    for at, unit in enumerate([*seeds.rejected.units, *space.units[places]], -len(seeds.rejected.units)):
        terms = set(text.terms_of(unit))
        if at < 0 or not any(terms <= other or other <= terms for term in terms for other in taken[term]):
            kept.append(at)
            for term in terms:
                taken[term].append(terms)
    return places[kept[len(seeds.rejected.units) :][:KEPT]]
