"""Which runs of capitalised words are names, and of what type.

What the model says of the runs that it read teaches the titles, first names and head words ("University") by which
the others are cut and typed. How often a name's parts stand alone corrects the model's commonest mistakes.
"""

from collections import Counter, defaultdict

from explorer.corpus.index import Index
from explorer.corpus.names.asking import (
    GROUP,
    NO_NAME,
    ORGANISATION,
    OTHER,
    PERSON,
    PLACE,
    Readings,
    read_runs,
)
from explorer.corpus.names.spotting import PARTICLES, WORDLIKE, Name, NameWords
from explorer.text.languages import WITH_NAMES_MODEL, language

APART = (
    4  # times as many documents as a whole name, in which a part must stand alone to have a life of its own
)

_HONORIFICS = frozenset(["Mr", "Mrs", "Ms", "Dr", "Prof", "Sir", "Herr", "Herrn", "Frau", "Mme", "Sra"])
_JOINERS = frozenset(["of", "for", "the"])


class Dictionary:
    """`types` holds every name. `spread` is the number of documents in which a run stands, titled or not."""

    def __init__(self, index: Index, words: NameWords) -> None:
        runs, readings = read_runs(index, words)
        self.spread = runs.copy()
        self.types: dict[Name, str] = {}
        spelled = words.words.to_list()
        shares = list(zip(spelled, words.lower_shares.tolist(), strict=True))
        self._wordlike = {
            word for word, share in shares if share >= WORDLIKE and (len(word) > 2 or word.islower())
        }
        self._ordinary = {word for word, share in shares if share >= 0.5}
        self._trusts_capitals = not language(index.language).capitalises_nouns
        # A word that only opens sentences is a name only on the model's word, if there is a model.
        only_opening = words.words.filter(words.inside == 0)
        self._unproven = set(only_opening.to_list() if index.language in WITH_NAMES_MODEL else ())
        read = _votes(readings)
        self._learn(runs, readings, read)
        for name, type in read.items():
            pieces = self._between_titles(name)
            if pieces == [name]:
                self.types[name] = type
            elif type == PERSON and len(pieces) == 1:
                self.types.setdefault(pieces[0], PERSON)
        cut = {run: self._between_titles(run) for run in runs}
        for run, pieces in cut.items():
            if pieces[-1] != run:
                self.spread[pieces[-1]] += runs[run]
        for run, pieces in cut.items():
            if len(pieces[-1]) > 1 and self._is_surely_person(pieces[-1], pieces[-1] != run, runs[run]):
                self.types[pieces[-1]] = PERSON
        for pieces in cut.values():
            for piece in pieces:
                self._guess(piece)
        self._settle()

    def _learn(self, runs: Counter[Name], readings: Readings, read: dict[Name, str]) -> None:
        people = [name for name, type in read.items() if type == PERSON and len(name) > 1]
        opens = Counter(word for name in people for word in name[:-1])
        ends = Counter(name[-1] for name in people)
        before = {
            (run[first - 1], run[end - 1])
            for run, readings_of_run in readings.items()
            for spans in readings_of_run
            for first, end, type in spans
            if type == PERSON and first and not any(span[1] == first for span in spans)
        }
        before |= {
            (run[-3], run[-1])
            for run in runs
            if len(run) > 2 and run[-3] in self._wordlike and read.get(run[-2:]) == PERSON
        }
        counts = Counter(word for word, _ in before if word not in PARTICLES)
        self.titles = _HONORIFICS | {word for word, count in counts.items() if count > max(1, opens[word])}
        # A word that mostly stands alone or last is a surname or no person's, even if it opens a name or two.
        self._first_names = {
            first
            for first, *_, last in people
            if last not in self._wordlike and first not in self.titles and 2 * ends[first] <= opens[first]
            if opens[first] > 2 or ((first,) not in read and first not in self._ordinary)
        }
        heads: dict[str, Counter[str]] = defaultdict(Counter)
        for name, type in read.items():
            if len(name) > 1:
                heads[_head(name)][type] += 1
        self._heads = {
            word: type
            for word, votes in heads.items()
            for type, count in votes.most_common(1)
            if type in (ORGANISATION, PLACE, OTHER) and (count > 1 or word in self._wordlike)
        }

    def _between_titles(self, run: Name) -> list[Name]:
        """A run without its title: "Russian Foreign Minister Lavrov" gives Russian and Lavrov."""
        for at in range(len(run) - 2, -1, -1):
            if run[at] in self.titles:
                follower = run[at + 1]
                if run[at] in _HONORIFICS or follower not in self._wordlike or follower in self._first_names:
                    first = at
                    while first and (run[first - 1] in self.titles or run[first - 1] in self._wordlike):
                        first -= 1
                    return [run[:first], run[at + 1 :]] if first else [run[at + 1 :]]
        return [run]

    def _opens_person(self, name: Name) -> bool:
        return name[0] in self._first_names and 1 < len(name) <= 4 and _JOINERS.isdisjoint(name)

    def _is_surely_person(self, name: Name, is_titled: bool, uses: int) -> bool:
        """It usually has a title; or its last word, unlike its first, goes on to stand alone, as surnames do."""
        if len(name) > 3 or name[-1] in self._heads or not self._trusts_capitals:
            return False
        if len(name) == 2 and self._opens_person(name):
            return self.types.get(name) != PLACE or APART * self.spread[name[1:]] >= self.spread[name]
        if any(word.isupper() for word in name):
            return False
        if name[0] in self._wordlike or name[-1] in self._wordlike or not _JOINERS.isdisjoint(name):
            return False
        whole, first, last = self.spread[name], self.spread[name[:1]], self.spread[name[-1:]]
        if is_titled:
            return APART * APART * uses >= whole and first <= APART * whole
        return whole > 2 and last > 2 * first and whole <= APART * last and last <= APART * whole

    def _guess(self, run: Name) -> None:
        """Enter the names of a run that the model did not read, or found nothing in."""
        while run and run[0] in PARTICLES:
            run = run[1:]
        if not run or run in self.types or run[-1] in self.titles or run[-1] in PARTICLES:
            return
        pieces = self._between_titles(run)  # what stood before one title may hold another
        type, rest = self._reading(run) if pieces == [run] else (None, pieces)
        if type:
            self.types[run] = type
        for piece in rest:
            self._guess(piece)

    def _reading(self, run: Name) -> tuple[str | None, list[Name]]:
        """A run's type, or else its pieces that may still be names."""
        types, spread, wordlike = self.types, self.spread, self._wordlike
        for cut in range(len(run) - 2, 0, -1):
            if types.get(run[cut:]) == PERSON and run[0] not in self._first_names:
                missed_first_name = cut == 1 and run[0] not in self._ordinary and not run[0].isupper()
                if (
                    missed_first_name
                    and max(spread[run[:1]], 2) < spread[run]
                    and spread[run[1:]] < APART * spread[run]
                ):
                    return PERSON, []
                return None, [run[:cut]]
        if self._opens_person(run) and run[-1] not in self._heads:
            return PERSON, []
        if not self._trusts_capitals:
            return None, []
        if len(run) == 1:
            is_name = run[0] not in wordlike and run[0] not in self._unproven and len(run[0].rstrip(".")) > 1
            return (ORGANISATION if run[0].isupper() and self._heads else OTHER) if is_name else None, []
        if _head(run) in self._heads:
            return self._heads[_head(run)], []
        for cut, word in enumerate(run):
            if word in _JOINERS:
                return None, [run[:cut], run[cut + 1 :]]
        for cut in range(len(run) - 1, 0, -1):
            opening = types.get(run[:cut])
            if opening in (GROUP, NO_NAME) or (
                opening == PLACE and APART * spread[run[cut:]] + 2 >= spread[run]
            ):
                return None, [run[cut:]]
        if not any(
            word in wordlike and word not in PARTICLES or word.isupper() and "." not in word for word in run
        ):
            return PERSON if self._first_names and len(run) <= 3 else OTHER, []
        return None if all(word in wordlike or (word,) in types for word in run) else OTHER, []

    def _settle(self) -> None:
        headed = Counter(_head(name) for name in self.types if len(name) > 1)
        for name, type in list(self.types.items()):
            is_shouted = any(len(word) > 4 and word.isupper() for word in name)
            if is_shouted and any((word,) in self.types for word in name if not word.isupper()):
                del self.types[name]  # a headline in capitals, around a name
            elif type == PERSON and len(name) > 1:
                if not self._may_be_person(name):
                    del self.types[name]
                elif name[-1] not in self.titles:
                    self.types.setdefault(name[-1:], NO_NAME if name[-1] in self._wordlike else PERSON)
            elif len(name) == 1 and (name[0] in self._ordinary or name[0] in self.titles):
                self.types[name] = NO_NAME  # though it may still be someone's surname in a document
            elif (
                len(name) == 1 and name[0] in self._heads and headed[name[0]] > max(self.spread[name], APART)
            ):
                self.types[name] = NO_NAME  # "University" heads more names than it has documents to itself

    def _may_be_person(self, name: Name) -> bool:
        """Not "Senate Democrats", "Trump Tower" or "Trump MORE", whatever the model says: their parts live apart."""
        if len(set(name)) < len(name) or any(word.isupper() and len(word) > 3 for word in name[1:]):
            return False
        if self._opens_person(name):
            return True
        is_titled = min(self.spread[name[:1]], APART * self.spread[name[1:]]) > self.spread[name]
        if is_titled and len(name) > 2 and self.types.get(name[1:]) == PERSON:
            return False  # by a title that was not learned
        apart = APART * max(1, self.spread[name])
        is_rest_apart = name[-1] in self._wordlike or self.spread[name[1:]] > apart
        return not self._wordlike.issuperset(name) and not (self.spread[name[:1]] > apart and is_rest_apart)


def _votes(readings: Readings) -> dict[Name, str]:
    """The commonest way to cut a run decides its names; each reading that agrees votes on their types."""
    votes: dict[Name, Counter[str]] = defaultdict(Counter)
    for run, readings_of_run in readings.items():
        cuts = Counter(tuple(span[:2] for span in spans) for spans in readings_of_run if spans)
        if 2 * cuts.total() >= len(readings_of_run):
            for first, end, type in (span for spans in readings_of_run for span in spans):
                if (first, end) in cuts.most_common(1)[0][0]:
                    votes[run[first:end]][type] += 1
    return {name: counts.most_common(1)[0][0] for name, counts in votes.items()}


def _head(name: Name) -> str:
    """The word that says what a name is: Bank in "Bank of England" and in "World Bank"."""
    return next((name[at - 1] for at in range(1, len(name)) if name[at] in ("of", "for")), name[-1])
