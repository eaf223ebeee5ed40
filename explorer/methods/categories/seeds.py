"""Where a category's own words stand in the corpus."""

import difflib
import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from explorer.corpus.index import Index
from explorer.corpus.phrases import phrases
from explorer.corpus.query import holding
from explorer.errors import InputError
from explorer.methods.categories.naming import Category
from explorer.methods.categories.space import Space

SHORTEST_STEM = 4  # letters of a name before longer words that begin with it count too
APART = 0.5  # of a mention, for the words of "media bias" standing apart in a document
LONGEST_ENDING = 3  # letters that a relative may replace
TRUSTED_VECTOR = 3  # documents
RELATIVE_COSINE = 0.5
COMPOUND_COSINE = 0.3  # the cosine that tells "Klimaschutz" for "Klima" from "portrait" for "port"


@dataclass(frozen=True, eq=False)
class Found:
    """Some typed words and phrases, as the corpus holds them."""

    texts: tuple[str, ...]
    units: list[int]
    terms: list[int]  # of those that are single words
    counts: np.ndarray  # mentions in each document


@dataclass(frozen=True, eq=False)
class Seeds:
    own: Found  # the name and the further seeds
    added: np.ndarray  # mentions of the further seeds alone
    relatives: Found  # words that begin as one of them does and mean much the same
    rejected: Found
    lacking: list[str]  # typed, but in no document

    @property
    def mentions(self) -> np.ndarray:
        return self.own.counts + self.relatives.counts


def find_seeds(space: Space, categories: list[Category]) -> list[Seeds]:
    """Each category's seeds. A category none of whose words occurs is an error that suggests others."""
    index, found = space.index, []
    owns = [_find(index, [*_readings(index, c.name), *c.seeds]) for c in categories]
    _refuse_shared(index, categories, owns)
    taken = {unit for own in owns for unit in own.units}
    for category, own in zip(categories, owns, strict=True):
        rejected = _find(index, list(category.rejected))
        lacking = [t for t in category.seeds + category.rejected if t not in own.texts + rejected.texts]
        relatives = _relatives(space, own, taken | set(rejected.units))
        found.append(Seeds(own, _find(index, list(category.seeds)).counts, relatives, rejected, lacking))
    if missing := [c.name for c, own in zip(categories, owns, strict=True) if not own.texts]:
        raise InputError(" ".join(absence(index, name) for name in missing) + _hint(missing[0]))
    return found


def absence(index: Index, text: str) -> str:
    """Why a word has no documents, and what the corpus has that is spelled much like it."""
    if any(rule.word.casefold() == text.casefold() for rule in index.words.of("hide")):
        return f"The word list hides {text!r}."
    if not index.term_ids(text):
        return f"{text!r} is too common a word, or no word. (Write an abbreviation in capitals.)"
    labels, typed = phrases(index).labels, text.lower()
    table = pl.DataFrame({"label": labels, "uses": np.bincount(phrases(index).stream, minlength=len(labels))})
    table = table.filter(pl.col("uses") > 0).sort("uses", "label", descending=[True, False]).head(50_000)
    spelled = {label.lower(): label for label in table["label"].reverse()}
    beginnings = "|".join(pl.escape_regex(word) for word in typed.split() if index.term_ids(word)) or "$^"
    longer = table.filter(pl.col("label").str.to_lowercase().str.contains(rf"\b({beginnings})"))
    near = [spelled[word] for word in difflib.get_close_matches(typed, spelled, 4, 0.7)]
    offers = list(dict.fromkeys([*longer["label"].head(3), *near]))
    return f"No document mentions {text!r}." + (f" Did you mean: {', '.join(offers)}?" if offers else "")


def _hint(name: str) -> str:
    return f" To keep a name, add words that the documents use: {name} + WORD + WORD."


def _readings(index: Index, name: str) -> list[str]:
    """The name; or, for a heading such as "Sci/Tech" or "arts and culture" that is no phrase, its parts."""
    name = name.replace("_", " ")
    if len(index.term_ids(name)) < 2 or phrases(index).find(name) is not None:
        return [name]
    words = [word for word in re.split(r"[\s/&,]+", name) if index.term_ids(word)]
    is_list = re.search("[/&,]", name) or (len(words) < len(name.split()) and len(holding(index, name)) < 3)
    return words if is_list else [name]


def _find(index: Index, texts: list[str]) -> Found:
    counts = np.zeros(index.size, np.float32)
    kept, units, single_terms, seen = [], [], [], set()
    for text in texts:
        terms, unit = index.term_ids(text), phrases(index).find(text)
        is_hidden = any(rule.word.casefold() == text.casefold() for rule in index.words.of("hide"))
        # A stop word counts only as an abbreviation: US, WHO.
        if is_hidden or not (terms or text.isupper()):
            continue
        mentions = np.zeros(index.size, np.float32)
        mentions[holding(index, text)] = 1
        if terms and min(terms) >= 0:
            # A phrase stands in a document at most as often as the rarest of its words.
            most = index.term_counts[:, terms].toarray().min(axis=1)
            is_proper = unit is not None and phrases(index).labels[unit][0].isupper()
            mentions = np.where(mentions, np.maximum(most, 1), 0 if is_proper else APART * most)
        if not mentions.any():
            continue
        kept.append(text)
        if (key := text.casefold() if unit is None else unit) in seen:
            continue
        seen.add(key)
        counts += mentions
        single_terms += terms if len(terms) == 1 and terms[0] >= 0 else []
        units += [] if unit is None else [unit]
    return Found(tuple(kept), units, single_terms, counts)


def _relatives(space: Space, own: Found, taken: set[int]) -> Found:
    """Words that begin as a seed does and mean much the same: British for Britain, Klimaschutz for Klima."""
    index, text = space.index, phrases(space.index)
    spelled = text.labels.str.to_lowercase().str.strip_prefix("#")
    found: set[int] = set()
    for seed in (seed.lower() for seed in own.texts if len(seed) >= SHORTEST_STEM):
        root = seed[: max(SHORTEST_STEM, len(seed) - LONGEST_ENDING)]
        alike = spelled.str.contains(rf"^{pl.escape_regex(root)}\pL*$").arg_true().to_numpy()
        is_compound = spelled.gather(alike).str.contains(rf"^{pl.escape_regex(seed)}\pL{{4}}").to_numpy()
        cosines = _cosines(space, text.find(seed), alike)
        # A compound that is too rare to be judged by its vector is taken on trust.
        is_kin = np.where(is_compound, ~(cosines < COMPOUND_COSINE), cosines >= RELATIVE_COSINE)
        found.update(alike[is_kin].tolist())
    units = sorted(found - taken)
    terms = [unit for unit in units if unit < len(index.terms)]
    counts = np.zeros(index.size)
    for matrix, columns in ((index.term_counts, terms), (text.counts, units[len(terms) :])):
        if columns:
            counts += matrix[:, columns].sum(axis=1)
    return Found(tuple(text.labels.gather(units)), units, terms, counts)


def _cosines(space: Space, unit: int | None, others: np.ndarray) -> np.ndarray:
    """Between a unit and others in ascending order; NaN where either has no vector to rely on."""
    cosines = np.full(len(others), np.nan)
    if unit is not None and len(own := space.places([unit])):
        places = space.places(others)
        places = places[space.frequencies[places] >= TRUSTED_VECTOR]
        cosines[np.isin(others, space.units[places])] = space.directions[places] @ space.directions[own[0]]
    return cosines


def _refuse_shared(index: Index, categories: list[Category], owns: list[Found]) -> None:
    owners: dict[int | str, str] = {}
    for category, own in zip(categories, owns, strict=True):
        for text in own.texts:
            unit = phrases(index).find(text)
            owner = owners.setdefault(text.casefold() if unit is None else unit, category.name)
            if owner != category.name:
                raise InputError(
                    f"{text!r} would stand for both {owner!r} and {category.name!r}. Keep it in one."
                )
