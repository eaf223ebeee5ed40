"""Topics for the user's own category names (TopicMine and its embedding CatE; Meng et al. 2020)."""

from threadpoolctl import threadpool_limits

from explorer.corpus.corpus import Corpus, check_corpus
from explorer.errors import InputError, check_choice, check_whole
from explorer.methods.categories.assigning import Assignment, assign
from explorer.methods.categories.examples import example_names
from explorer.methods.categories.guiding import KEPT, representative_phrases
from explorer.methods.categories.naming import Category, Names, read_names
from explorer.methods.categories.reading import READINGS
from explorer.methods.categories.result import Categories, Topic
from explorer.methods.categories.seeds import Seeds, absence, find_seeds
from explorer.methods.categories.space import learnt_space

__all__ = ["Categories", "Category", "categories", "example_names"]

FEW_WORDS = 50_000
FEW_MENTIONS = 0.02  # of a category's documents


def categories(
    corpus: Corpus,
    names: Names,
    *,
    top: int = 10,
    kappa: tuple[float, float] | None = None,
    reading: str = "auto",
    seed: int = 0,
) -> Categories:
    """For each name, its `top` phrases from general to specific, and its documents.

    `names` is "politics, sport + football - cricket", a list of such names, or a mapping from names to seed
    words. `kappa` keeps the phrases in a range of specificity. `reading` says whether names are "sections"
    that share out the corpus or "subjects" that only some documents are about; "auto" asks the corpus.

    >>> categories(corpus, "britain, china, canada").table
    """
    check_corpus(corpus)
    wanted = read_names(names)
    check_whole("top", top, 1, KEPT)
    if kappa is not None and not (len(kappa) == 2 and kappa[0] <= kappa[1]):
        raise InputError(f"kappa must be a range from low to high, such as (0.3, 0.6), not {kappa}.")
    check_choice("reading", reading, READINGS)
    check_whole("seed", seed, 0, 2**32 - 1)

    # Threaded linear algebra adds in an order that depends on the number of cores.
    with threadpool_limits(1, "blas"):
        space = learnt_space(corpus.index, seed)
        seeds = find_seeds(space, wanted)
        assignment = assign(space, seeds, reading)
        centres, found = representative_phrases(corpus, space, seeds, assignment, reading)

    warnings = _warnings(corpus, wanted, seeds, assignment)
    topics = [
        Topic(category, (*own.own.texts, *own.relatives.texts), centre, candidates)
        for category, own, centre, candidates in zip(wanted, seeds, centres, found, strict=True)
    ]
    return Categories(corpus, topics, assignment, top, kappa, reading, warnings)


def _warnings(
    corpus: Corpus, wanted: list[Category], seeds: list[Seeds], assignment: Assignment
) -> list[str]:
    warnings = [absence(corpus.index, text) for own in seeds for text in own.lacking]
    for number, (category, own) in enumerate(zip(wanted, seeds, strict=True)):
        is_member = (assignment.categories == number) & corpus.mask
        if not is_member.any():
            warnings.append(f"No selected document fits {category.name!r}.")
        elif is_member.sum() * FEW_MENTIONS > is_member[own.mentions.indices].sum() + 1:
            warnings.append(f"Few documents of {category.name!r} mention it: check them, or add seed words.")
    if len(wanted) == 1:
        warnings.append(
            "With one name there is nothing to tell it from, so its phrases are plain neighbours."
        )
    if len(corpus.index.tokens) < FEW_WORDS:
        warnings.append("This corpus is small, so phrases and their order are rough.")
    return warnings
