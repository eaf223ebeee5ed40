"""Which names are one thing. Spelling proposes a link; the documents that the names stand in confirm it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from os.path import commonprefix

import numpy as np

from explorer.arrays import ranges
from explorer.corpus.names.asking import GROUP, ORGANISATION, OTHER, PERSON, PLACE
from explorer.corpus.names.spotting import PARTICLES, Name

ALIKE = 0.5  # cosine of two names' company from which they may be one
COMPANY_DOCUMENTS = 40  # read per name to learn its company
MOST_DEMONYMS = 10_000  # names among which they are sought

_DEMONYM = re.compile(r"(an|ese|ish)s?$")  # for those that the model took for something else
# Countries whose names share no spelling, so that nothing else could propose them.
_COUNTRIES = [
    ["United States", "US", "USA", "America", "American", "United States of America"],
    ["United Kingdom", "UK", "Britain", "Great Britain", "British", "Briton"],
    ["Netherlands", "Holland", "Dutch"],
    ["North Korea", "DPRK"],
    ["South Korea", "ROK", "Republic of Korea"],
    ["Myanmar", "Burma", "Burmese"],
    ["Philippines", "Filipino"],
]


def fold(text: str) -> str:
    """A name without what spellings differ in: case, accents, spaces, hyphens and dots."""
    plain = text if text.isascii() else unicodedata.normalize("NFKD", text)
    return re.sub(r"[\W_]", "", plain.replace("&amp;", "")).casefold()


class Links:
    """Names, commonest first, joined into things. `documents(name)` and `names(document)` say where they stand."""

    def __init__(self, names: list[Name], types: list[str], stands: "Stands", apart: set[str]) -> None:
        self.names, self.types, self.stands = names, types, stands
        self.keys = [fold("".join(name)) for name in names]
        self.numbers = {name: number for number, name in enumerate(names)}
        self.by_key = dict(zip(self.keys[::-1], range(len(names))[::-1], strict=True))
        self.is_apart = [key in apart for key in self.keys]
        self.parents = list(range(len(names)))

    def root(self, name: int) -> int:
        while self.parents[name] != name:
            name = self.parents[name]
        return name

    def join(self, one: int, other: int) -> None:
        one, other = sorted((self.root(one), self.root(other)))
        self.parents[other] = one

    def link_all(self) -> None:
        for rule in (
            self._spellings,
            self._countries,
            self._people,
            self._acronyms,
            self._bodies,
            self._short_bodies,
            self._peoples,
        ):
            for one, other in rule():
                if not self.is_apart[one] and not self.is_apart[other]:
                    self.join(one, other)

    def _of(self, *types: str) -> Iterator[tuple[int, Name]]:
        return ((number, name) for number, name in enumerate(self.names) if self.types[number] in types)

    def _spellings(self) -> Iterator[tuple[int, int]]:
        for number, key in enumerate(self.keys):
            if self.by_key[key] != number and (len(key) > 4 or len(self.names[number]) > 1):
                yield number, self.by_key[key]
        for number, _ in self._of(GROUP):
            if (plural := self.by_key.get(self.keys[number] + "s")) is not None:
                self.types[plural] = GROUP
                yield number, plural

    def _countries(self) -> Iterator[tuple[int, int]]:
        for country in _COUNTRIES:
            found = [self.numbers[name] for text in country if (name := tuple(text.split())) in self.numbers]
            yield from zip(found, found[1:], strict=False)

    def _people(self) -> Iterator[tuple[int, int]]:
        """Middle names and initials, and short or respelled first names."""
        families: dict[tuple[str, str], list[int]] = defaultdict(list)
        unclear = set()
        for number, name in self._of(PERSON):
            if len(name) > 2:
                plain, tail = self.numbers.get((name[0], name[-1])), self.numbers.get(name[1:])
                # Where George W. Bush is commoner than George Bush, middle names tell people apart.
                if plain is None or plain > number or name[-1] in ("Jr", "Sr"):
                    unclear.add(plain)
                if plain is not None and plain not in unclear:
                    yield number, plain
                elif tail is not None and self.stands.alike(number, tail):
                    yield number, tail
            elif len(name) == 2:
                family = families[name[0][:2], re.sub(r"^[ae]l-", "", name[1], flags=re.IGNORECASE)]
                if family:
                    is_respelled = SequenceMatcher(None, name[0], self.names[family[0]][0]).ratio() >= 0.8
                    if self.stands.alike(number, family[0], ALIKE / 2 if is_respelled else ALIKE) and (
                        is_respelled or self.stands.shared(number, family[0]) < 0.5
                    ):
                        yield number, family[0]
                family.append(number)

    def _acronyms(self) -> Iterator[tuple[int, int]]:
        spelled: dict[str, list[int]] = defaultdict(list)
        for number, name in self._of(ORGANISATION, PLACE, OTHER):
            if len(name) > 1:
                with_particles = "".join(word[0] for word in name).upper()
                for initials in {with_particles, "".join(word[0] for word in name if word not in PARTICLES)}:
                    spelled[initials].append(number)
        for number, name in enumerate(self.names):
            if len(name) == 1 and name[0].isupper():
                # The long form may be cut short at an "and", so its initials need only begin the acronym.
                for initials in [name[0], name[0][:-1]][: 1 + (len(name[0]) > 3)]:
                    shares = {
                        long: self.stands.shared(number, long) for long in spelled.get(initials, ())[:20]
                    }
                    if long := [
                        long
                        for long, share in shares.items()
                        if share >= 0.3 and self._is_no_fluke(number, long)
                    ]:
                        rivals = self.stands.counts[long[1:2]].sum()
                        if self.stands.counts[long[0]] >= 2 * rivals:
                            yield number, long[0]
                        break

    def _is_no_fluke(self, acronym: int, long: int) -> bool:
        """A widespread acronym shares a document with some chance bearer of its initials."""
        return self.stands.counts[acronym] <= 10 or self.stands.together(acronym, long) > 1

    def _bodies(self) -> Iterator[tuple[int, int]]:
        """ "US Senate" and "Senate"; "House of Representatives" and "House"; "Apple Inc" and "Apple"."""
        for number, name in self._of(ORGANISATION):
            if len(name) < 2 or self.stands.counts[number] < 3:
                continue
            shorter = [name[:-1]] if len(name) == 2 else []
            head_of = None
            if "of" in name:
                head, rest = name[: name.index("of")], name[name.index("of") + 1 :]
                shorter.append(head)
                head_of = self.numbers.get(head)
                if (turned := self.numbers.get(rest + head)) is not None:
                    yield number, turned
            if (opening := self.numbers.get(name[:1])) is not None and self.types[opening] in (PLACE, GROUP):
                shorter.append(name[1:])
            for short in map(self.numbers.get, shorter):
                is_body = short is not None and self.types[short] == ORGANISATION
                if (
                    is_body
                    and not self.stands.is_surname[short]
                    and self.stands.alike(
                        number, short, ALIKE / 2 if len(self.names[short]) > 1 and short == head_of else 0.6
                    )
                ):
                    yield number, short

    def _short_bodies(self) -> Iterator[tuple[int, int]]:
        """ "Fox" and "Times" seldom stand in a document without "Fox News" and "New York Times"."""
        counts = self.stands.counts
        for number, name in self._of(ORGANISATION):
            for part, least in (
                ((name[:1], 0.6), (name[-1:], 0.75)) if len(name) > 1 and counts[number] > 4 else ()
            ):
                short = self.numbers.get(part)
                if short is not None and self.types[short] in (ORGANISATION, OTHER) and counts[short] > 4:
                    if self.stands.together(number, short) >= least * counts[short]:
                        yield number, short

    def _peoples(self) -> Iterator[tuple[int, int]]:
        """Demonyms and their places: the longer the shared opening, the less company is asked for."""
        places = defaultdict(list)
        for number, _ in self._of(PLACE):
            places[self.keys[number][:2]].append(number)
        for number, name in enumerate(self.names[:MOST_DEMONYMS]):
            key, scores = self.keys[number], {}
            is_group = self.types[number] == GROUP
            for place in places[key[:2]][:20] if is_group or _DEMONYM.search(key) else ():
                opening = len(commonprefix([key, self.keys[place]]))
                is_stem = opening >= max(4, len(key) - 4) and (
                    opening >= len(self.keys[place]) - 2 or opening == len(key)
                )
                if place == number or not (is_stem or is_group) or len(key) - opening > 5:
                    continue
                if len(self.names[place]) == len(name) or (is_group and opening == len(key)):
                    overlap = self.stands.jaccard(number, place)
                    if overlap >= (0.02 if is_stem else 0.1 if opening > 2 else 0.3):
                        scores[place] = overlap
            if scores and (
                is_group
                or self.types[number] != PLACE
                or self.stands.shared(number, max(scores, key=scores.__getitem__)) >= 0.5
            ):
                self.types[number] = GROUP
                yield number, max(scores, key=scores.__getitem__)


class Stands:
    """Which documents each name stands in."""

    def __init__(
        self, documents: np.ndarray, names: np.ndarray, is_surname: np.ndarray, draws: np.ndarray
    ) -> None:
        from scipy.sparse import csr_array

        self.is_surname, self._draws = is_surname, draws
        shape = len(draws), len(is_surname)
        self._names = csr_array((np.ones(len(names), bool), (documents, names)), shape)
        self._documents = self._names.T.tocsr()
        self.counts = np.diff(self._documents.indptr)
        self._rarity = np.log((len(draws) + 1) / np.maximum(self.counts, 1))
        self._company = cache(self._find_company)

    def documents(self, name: int) -> np.ndarray:
        return self._documents.indices[self._documents.indptr[name] : self._documents.indptr[name + 1]]

    def together(self, one: int, other: int) -> int:
        few, many = sorted((self.documents(one), self.documents(other)), key=len)
        return int(np.count_nonzero(many.take(many.searchsorted(few), mode="clip") == few))

    def shared(self, one: int, other: int) -> float:
        """The share of the rarer name's documents that hold the other too."""
        return self.together(one, other) / max(1, min(self.counts[one], self.counts[other]))

    def jaccard(self, one: int, other: int) -> float:
        both = self.together(one, other)
        return both / max(1, self.counts[one] + self.counts[other] - both)

    def alike(self, one: int, other: int, least: float = ALIKE) -> bool:
        """Whether two names keep the same company."""
        (names, weights), (other_names, other_weights) = self._company(one), self._company(other)
        _, here, there = np.intersect1d(names, other_names, assume_unique=True, return_indices=True)
        return weights[here] @ other_weights[there] >= least

    def _find_company(self, name: int) -> tuple[np.ndarray, np.ndarray]:
        documents, starts = self.documents(name), self._names.indptr
        if len(documents) > COMPANY_DOCUMENTS:
            documents = documents[
                np.argpartition(self._draws[documents], COMPANY_DOCUMENTS)[:COMPANY_DOCUMENTS]
            ]
        names, counts = np.unique(
            self._names.indices[ranges(starts[documents], starts[documents + 1])], return_counts=True
        )
        weights = counts * self._rarity[names] * (names != name) * (self.counts[names] > 1)
        return names, weights / (np.linalg.norm(weights) or 1)
