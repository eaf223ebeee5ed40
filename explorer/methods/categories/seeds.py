"""Where a category's own words stand in the corpus."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np
import polars as pl
from scipy.sparse import csc_array

from explorer.arrays import joined
from explorer.corpus.derived import Values
from explorer.corpus.index import Index
from explorer.corpus.patterns import Matcher
from explorer.corpus.phrases import MINED_TOKENS, phrases
from explorer.corpus.query import holding
from explorer.errors import InputError
from explorer.methods.categories.naming import Category
from explorer.methods.categories.space import Space
from explorer.progress import report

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
    counts: csc_array = field(repr=False)  # a column of the mentions in each document


@dataclass(frozen=True, eq=False)
class Seeds:
    """What a category is learnt from. Its `repr` tells it from any other."""

    own: Found  # the name and the further seeds
    added: Found  # the further seeds alone
    relatives: Found  # words that begin as one of them does and mean much the same
    rejected: Found
    lacking: list[str]  # typed, but in no document

    @property
    def mentions(self) -> csc_array:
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
        found.append(Seeds(own, _find(index, list(category.seeds)), relatives, rejected, lacking))
    if missing := [c.name for c, own in zip(categories, owns, strict=True) if not own.texts]:
        raise InputError(" ".join(absence(index, name) for name in missing) + _hint(missing[0]))
    return found


def absence(index: Index, text: str) -> str:
    """Why a word has no documents, and what the corpus has that is spelled much like it."""
    if _is_hidden(index, text):
        return f"The word list hides {text!r}."
    if not index.term_ids(text):
        return f"{text!r} is too common a word, or no word. (Write an abbreviation in capitals.)"
    labels, typed = phrases(index).labels, text.lower()
    stream, _ = phrases(index).read(index.sample(np.arange(index.size), tokens=MINED_TOKENS))
    table = pl.DataFrame({"label": labels, "uses": np.bincount(stream, minlength=len(labels))})
    table = table.filter(pl.col("uses") > 0).sort("uses", "label", descending=[True, False]).head(50_000)
    spelled = {label.lower(): label for label in table["label"].reverse()}
    beginnings = "|".join(pl.escape_regex(word) for word in typed.split() if index.term_ids(word)) or "$^"
    longer = table.filter(pl.col("label").str.to_lowercase().str.contains(rf"\b({beginnings})"))
    near = [spelled[word] for word in difflib.get_close_matches(typed, spelled, 4, 0.7)]
    offers = list(dict.fromkeys([*longer["label"].head(3), *near]))
    return f"No document mentions {text!r}." + (f" Did you mean: {', '.join(offers)}?" if offers else "")


def _is_hidden(index: Index, text: str) -> bool:
    return any(rule.word.casefold() == text.casefold() for rule in index.words.of("hide"))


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
    counts = csc_array((index.size, 1), dtype=np.float32)
    kept, units, single_terms, seen = [], [], [], set()
    for text in texts:
        terms, unit = index.term_ids(text), phrases(index).find(text)
        # A stop word counts only as an abbreviation: US, WHO.
        if _is_hidden(index, text) or not (terms or text.isupper()):
            continue
        mentions = _column(index, f"mentions {text}", partial(_mentions, index, text, terms, unit))
        if not mentions.nnz:
            continue
        kept.append(text)
        if (key := text.casefold() if unit is None else unit) in seen:
            continue
        seen.add(key)
        counts += mentions
        single_terms += terms if len(terms) == 1 and terms[0] >= 0 else []
        units += [] if unit is None else [unit]
    return Found(tuple(kept), units, single_terms, counts)


def _column(index: Index, name: str, count: Callable[[], np.ndarray]) -> csc_array:
    """A count for each document. It takes a pass over the corpus, so it is kept."""

    def build() -> Values:
        report("Finding the names")
        counts = count()
        return {
            "rows": np.flatnonzero(counts).astype(np.int32),
            "counts": counts[counts > 0].astype(np.float32),
        }

    kept = index.cached(name, build)
    return csc_array(
        (kept["counts"], kept["rows"], np.array([0, len(kept["rows"])], np.int32)), (index.size, 1)
    )


def _mentions(index: Index, text: str, terms: list[int], unit: int | None) -> np.ndarray:
    mentions = np.zeros(index.size, np.float32)
    mentions[holding(index, text)] = 1
    if not terms or min(terms) < 0:
        return mentions
    # A phrase stands in a document at most as often as the rarest of its words.
    rows, counts = _uses(index, terms)
    most = np.where(np.bincount(rows, minlength=index.size) == len(set(terms)), counts.max(initial=0), 0)
    np.minimum.at(most, rows, counts)
    is_proper = unit is not None and phrases(index).labels[unit][0].isupper()
    return np.where(mentions, np.maximum(most, 1), 0 if is_proper else APART * most)


def _uses(index: Index, terms: list[int]) -> tuple[np.ndarray, ...]:
    """A row and a count for each of these terms in each document that holds it."""
    parts, wanted = index.term_parts, np.zeros(len(index.terms), bool)
    starts, wanted[terms] = parts["indptr"], True

    def find(first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        entries = starts[first] + np.flatnonzero(wanted.take(parts["indices"][starts[first] : starts[last]]))
        return first + np.searchsorted(starts[first:last], entries, "right") - 1, parts["data"][entries]

    return joined(index.in_blocks(find))


def _relatives(space: Space, own: Found, taken: set[int]) -> Found:
    index, text = space.index, phrases(space.index)
    units = sorted({unit for seed in own.texts for unit in _kin(space, seed.lower())} - taken)
    terms, texts = [unit for unit in units if unit < len(index.terms)], text.labels.gather(units).to_list()

    def count() -> np.ndarray:
        counts = np.zeros(index.size)
        if terms:
            np.add.at(counts, *_uses(index, terms))
        if longer := units[len(terms) :]:
            rows = np.unique(
                np.concatenate(Matcher(index, texts[len(terms) :]).holders(np.arange(index.size)))
            )
            counts[rows] += text.count(rows)[:, longer].sum(axis=1)
        return counts

    return Found(tuple(texts), units, terms, _column(index, f"uses {units}", count))


@lru_cache(maxsize=256)
def _kin(space: Space, seed: str) -> list[int]:
    """Words that begin as a seed does and mean much the same: British for Britain, Klimaschutz for Klima."""
    if len(seed) < SHORTEST_STEM:
        return []
    spelled, root = phrases(space.index).labels, seed[: max(SHORTEST_STEM, len(seed) - LONGEST_ENDING)]
    alike = spelled.str.contains(rf"(?i)^#?{pl.escape_regex(root)}\pL*$").arg_true().to_numpy()
    is_compound = spelled.gather(alike).str.contains(rf"(?i)^#?{pl.escape_regex(seed)}\pL{{4}}").to_numpy()
    cosines = _cosines(space, phrases(space.index).find(seed), alike)
    # A compound that is too rare to be judged by its vector is taken on trust.
    return alike[np.where(is_compound, ~(cosines < COMPOUND_COSINE), cosines >= RELATIVE_COSINE)].tolist()


def _cosines(space: Space, unit: int | None, others: np.ndarray) -> np.ndarray:
    """Between a unit and others in ascending order; NaN where either has no vector to rely on."""
    cosines = np.full(len(others), np.nan)
    if unit is not None and len(own := space.places([unit])):
        places = space.places(others)
        places = places[space.frequencies[places] >= TRUSTED_VECTOR]
        cosines[np.isin(others, space.units[places])] = space.directions(places) @ space.directions(own)[0]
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
