"""Which names are one thing. Spelling proposes a link; the documents that the names stand in confirm it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from os.path import commonprefix

import numpy as np

from explorer.corpus.names.asking import GROUP, ORGANISATION, OTHER, PERSON, PLACE
from explorer.corpus.names.spotting import Name
from explorer.corpus.names.stands import Stands

ALIKE = 0.5  # cosine of two names' company from which they may be one
VERY_ALIKE = 0.6
FEW_NAMES = 8  # in a post or a snippet, on average
PEOPLE_TO_PLACE = 5  # times as many documents, at most
MOST_DEMONYMS = 10_000  # names among which they are sought

Pairs = Iterator[tuple[int, int]]

LEGAL_FORM = re.compile(r"(?i:inc|corp|corporation|co|ltd|limited|plc|llc|gmbh)\.?|AG|SA|NV|SpA")
_ARTICLE = re.compile(r"^[ae]l-", re.IGNORECASE)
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


def outlet_keys(source: str) -> list[str]:
    """How an outlet may name itself, folded: "aljazeera.com" as Al Jazeera, "The Hill" as Hill."""
    parts = [source, *source.split("."), source.removeprefix("The ")]
    return [guess for part in map(fold, parts) for guess in (part, part.removeprefix("the"))]


class Links:
    """Names, commonest first, joined into things. Those whose keys are in `apart` join nothing."""

    def __init__(
        self, names: list[Name], types: list[str], stands: Stands, is_surname: np.ndarray, apart: set[str]
    ) -> None:
        self.names, self.types, self.stands, self._is_surname = names, types, stands, is_surname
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
            self._middle_names,
            self._first_names,
            self._acronyms,
            self._initials,
            self._companies,
            self._plurals,
            self._bodies,
            self._short_forms,
            self._bare_surnames,
            self._peoples,
        ):
            for one, other in rule():
                if not self.is_apart[one] and not self.is_apart[other]:
                    self.join(one, other)

    def _of(self, *types: str) -> Iterator[tuple[int, Name]]:
        return ((number, name) for number, name in enumerate(self.names) if self.types[number] in types)

    def _spellings(self) -> Pairs:
        for number, key in enumerate(self.keys):
            if self.by_key[key] != number and (len(key) > 4 or len(self.names[number]) > 1):
                yield number, self.by_key[key]
        for number, _ in self._of(GROUP):
            if (plural := self.by_key.get(self.keys[number] + "s")) is not None:
                self.types[plural] = GROUP
                yield number, plural

    def _countries(self) -> Pairs:
        for country in _COUNTRIES:
            found = [self.numbers[name] for text in country if (name := tuple(text.split())) in self.numbers]
            yield from zip(found, found[1:], strict=False)

    def _middle_names(self) -> Pairs:
        unclear = set()
        for number, name in self._of(PERSON):
            if len(name) > 2:
                plain, tail = self.numbers.get((name[0], name[-1])), self.numbers.get(name[1:])
                # Where George W. Bush is commoner than George Bush, middle names tell people apart.
                if plain is None or plain > number or name[-1] in ("Jr", "Sr"):
                    unclear.add(plain)
                if plain is not None and plain not in unclear:
                    yield number, plain
                elif tail is not None and self.stands.alike(number, tail, ALIKE):
                    yield number, tail

    def _first_names(self) -> Pairs:
        """Sergei and Sergey; Mike and Michael, unless they stand side by side, as two people would."""
        commonest: dict[tuple[str, str], int] = {}
        for number, name in self._of(PERSON):
            if len(name) != 2:
                continue
            other = commonest.setdefault((name[0][:2], _ARTICLE.sub("", name[1])), number)
            similar = commonest.setdefault((name[0][:1], _ARTICLE.sub("", name[1])), number)
            other = similar if other == number else other
            if other == number:
                continue
            if SequenceMatcher(None, name[0], self.names[other][0]).ratio() >= 0.8:
                if self.stands.alike(number, other, ALIKE / 2):
                    yield number, other
            elif (
                name[0][:2] == self.names[other][0][:2]
                and self.stands.alike(number, other, ALIKE)
                and self.stands.shared(number, other) < 0.5
            ):
                yield number, other

    def _acronyms(self) -> Pairs:
        counts, spelled = self.stands.counts, defaultdict(list)
        for number, name in self._of(ORGANISATION, PLACE, OTHER):
            if len(name) > 1:
                letters = [word[0] for word in name]
                for initials in {"".join(letters).upper(), "".join(filter(str.isupper, letters))}:
                    spelled[initials].append(number)
        for number, name in enumerate(self.names):
            if len(name) == 1 and name[0].isupper():
                # The long form may be cut short at an "and", so its initials may lack the last letter.
                long = self._expansions(number, spelled.get(name[0], []))
                long = long or self._expansions(
                    number, spelled.get(name[0][:-1], []) if len(name[0]) > 3 else []
                )
                if long and counts[long[0]] >= 2 * counts[long[1:2]].sum():
                    yield number, long[0]

    def _expansions(self, acronym: int, candidates: list[int]) -> list[int]:
        # A widespread acronym shares one document with some chance bearer of its initials.
        stands, least = self.stands, 2 if self.stands.counts[acronym] > 10 else 1
        return [
            n
            for n in candidates[:20]
            if stands.shared(acronym, n) >= 0.3 and stands.together(acronym, n) >= least
        ]

    def _initials(self) -> Pairs:
        """N Korea and North Korea, as headlines have them."""
        commonest: dict[tuple[str, ...], int] = {}
        for number, name in self._of(PLACE):
            if len(name) > 1 and len(name[0]) > 2:
                commonest.setdefault((name[0][0], *name[1:]), number)
        for number, name in enumerate(self.names):
            full = commonest.get((name[0].removesuffix("."), *name[1:]))
            if full is not None and self.stands.shared(number, full) >= 0.5:
                yield number, full

    def _companies(self) -> Pairs:
        """Oracle Corp and Oracle; Apple Computer Inc and Apple, if they keep the same company."""
        for number, name in enumerate(self.names):
            if len(name) > 1 and LEGAL_FORM.fullmatch(name[-1]) and not LEGAL_FORM.fullmatch(name[0]):
                self.types[number] = ORGANISATION
                whole, first = (
                    self._short(part, ORGANISATION, OTHER, PERSON) for part in (name[:-1], name[:1])
                )
                if whole is not None:
                    yield number, whole
                if (
                    first is not None
                    and self.stands.counts[number] > 2
                    and self.stands.alike(number, first, ALIKE)
                ):
                    yield number, first

    def _plurals(self) -> Pairs:
        """Oscars and Oscar."""
        for number, name in self._of(ORGANISATION, OTHER, PERSON):
            plural = self._short((*name[:-1], name[-1] + "s"), ORGANISATION, OTHER, PERSON)
            if plural is None or self._is_surname[number]:
                continue
            if self.stands.together(number, plural) >= 3 and self.stands.shared(number, plural) >= 0.3:
                yield number, plural

    def _bare_surnames(self) -> Pairs:
        """In short items a well-known person is seldom named in full, but keeps the same company when he is."""
        if self.stands.names_per_document > FEW_NAMES:
            return  # An article would name him in full, so there a bare surname is someone else's.
        counts, bearers = self.stands.counts, defaultdict(list)
        for number, name in self._of(PERSON):
            if len(name) > 1 and len(name[-1]) > 1 and counts[number]:
                bearers[name[-1:]].append(number)
        for surname, own in bearers.items():
            bare = self._short(surname, PERSON, OTHER)
            if bare is not None and counts[bare] > 10:
                usual = max(own, key=counts.__getitem__)
                same = [one for one in own if self.root(one) == self.root(usual)]
                is_usual = 3 * counts[same].sum() > 2 * counts[own].sum() and counts[usual] > 4
                if is_usual and self.stands.alike(bare, usual, ALIKE / 2):
                    yield bare, usual

    def _bodies(self) -> Pairs:
        """US Senate and Senate; House of Representatives and House; Department of Justice and Justice Department."""
        for number, name in self._of(ORGANISATION):
            if len(name) < 2 or self.stands.counts[number] < 3:
                continue
            shorter: list[tuple[Name, float]] = [(name[:1], VERY_ALIKE)] if len(name) == 2 else []
            if "of" in name:
                head, rest = name[: name.index("of")], name[name.index("of") + 1 :]
                shorter += [(head, ALIKE / 2 if len(head) > 1 else VERY_ALIKE), (rest + head, 0)]
            if name[:1] in self.numbers and self.types[self.numbers[name[:1]]] in (PLACE, GROUP):
                shorter.append((name[1:], VERY_ALIKE))
            for part, least in shorter:
                short = self._short(part, ORGANISATION)
                if short is not None and self.stands.alike(number, short, least):
                    yield number, short

    def _short_forms(self) -> Pairs:
        """Fox, Fed and Times seldom stand in a document without Fox News, Federal Reserve and New York Times."""
        counts = self.stands.counts
        for number, name in self._of(ORGANISATION, OTHER):
            if len(name) > 1 and counts[number] > 4:
                for word, least in (name[0], 0.6), (name[0][:3], 0.6), (name[-1], 0.75):
                    short = self._short((word,), ORGANISATION, OTHER, PERSON)
                    if short is not None and self.stands.together(number, short) >= max(
                        4, least * counts[short]
                    ):
                        yield number, short

    def _short(self, name: Name, *types: str) -> int | None:
        """The number of this name if it is of these types and not mostly someone's surname."""
        number = self.numbers.get(name)
        return (
            None if number is None or self.types[number] not in types or self._is_surname[number] else number
        )

    def _peoples(self) -> Pairs:
        """Demonyms and their places."""
        places = defaultdict(list)
        for number, _ in self._of(PLACE):
            places[self.keys[number][:2]].append(number)
        for number, key in enumerate(self.keys[:MOST_DEMONYMS]):
            if self.types[number] == GROUP or _DEMONYM.search(key):
                fits = {place: self._fit(number, place) for place in places[key[:2]][:20] if place != number}
                place = max(fits, key=fits.__getitem__, default=number)
                if fits.get(place) and (
                    self.types[number] != PLACE or self.stands.shared(number, place) >= 0.5
                ):
                    self.types[number] = GROUP
                    yield number, place

    def _fit(self, people: int, place: int) -> float:
        """How much a people's documents overlap a place's, or 0. A shorter common opening needs more overlap."""
        key, place_key, is_group = self.keys[people], self.keys[place], self.types[people] == GROUP
        opening = len(commonprefix([key, place_key]))
        is_stem = opening >= max(4, len(key) - 4) and opening >= min(len(place_key) - 2, len(key))
        is_first_word = is_group and self.names[people] == self.names[place][:-1]  # Saudi
        is_as_long = len(self.names[place]) == len(self.names[people])
        if not (is_stem or is_group) or not (is_as_long or is_first_word) or len(key) - opening > 5:
            return 0
        # Republicans are not the people of a Republic that is hardly named.
        if self.stands.counts[people] > PEOPLE_TO_PLACE * self.stands.counts[place]:
            return 0
        if not is_stem and self.stands.together(people, place) < 2:
            return 0
        overlap = self.stands.jaccard(people, place)
        return overlap if overlap >= (0.02 if is_stem else 0.1 if opening > 2 else 0.3) else 0
